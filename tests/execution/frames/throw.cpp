extern "C" void throw_one() { throw 1; }
