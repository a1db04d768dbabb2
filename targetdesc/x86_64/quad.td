// fp128 lives in SSE registers, and the compiler's runtime library computes with it.

def : Storage<VR.Types, VR, MOVAPSrr, MOVUPSrm, MOVUPSmr>;

def MOVLHPS : Updating<"movlhps", XR, XR, Sse<0, 0x0F16>.Body>;
defvar QuadSign = (MOVLHPS (ZERO_XMM), (TO_XMM64 (MOVABS SD.SignBit)));
def : Pat<(f128 (fneg $a)), (XORPSrr $a, QuadSign)>;
def : Pat<(f128 (fabs $a)), (ANDNPSrr QuadSign, $a)>;
def : Pat<(f128 (fcopysign $a, $b)), (ORPSrr (ANDPSrr $b, QuadSign:$sign), (ANDNPSrr $sign, $a))>;
