//! Decodes the table of types.

use super::bitstream::BlockInfo;
use super::fields::{Fields, entry};
use super::{Outline, block, malformed};
use crate::error::Result;
use crate::ir::{Type, Types};
use crate::llvm::constants::{address_space, int_type, vector_type};
use crate::llvm::{typed_pointers, unsupported};

const COUNT: u64 = 1;
const VOID: u64 = 2;
const FLOAT: u64 = 3;
const DOUBLE: u64 = 4;
const LABEL: u64 = 5;
const OPAQUE: u64 = 6;
const INTEGER: u64 = 7;
const TYPED_POINTER: u64 = 8;
const HALF: u64 = 10;
const ARRAY: u64 = 11;
const VECTOR: u64 = 12;
const X86_FP80: u64 = 13;
const FP128: u64 = 14;
const PPC_FP128: u64 = 15;
const METADATA: u64 = 16;
const MMX: u64 = 17;
const LITERAL_STRUCT: u64 = 18;
const STRUCT_NAME: u64 = 19;
const NAMED_STRUCT: u64 = 20;
const FUNCTION: u64 = 21;
const TOKEN: u64 = 22;
const BFLOAT: u64 = 23;
const AMX: u64 = 24;
const POINTER: u64 = 25;
const TARGET: u64 = 26;
const BYTE: u64 = 27;

pub fn read(outline: &Outline, info: &BlockInfo, types: &Types) -> Result<Vec<Type>> {
    let (mut table, mut name) = (Vec::new(), None);
    outline.each_record(info, block::TYPES, |code, mut fields| {
        match code {
            COUNT => {}
            STRUCT_NAME => name = Some(fields.text()?),
            OPAQUE | NAMED_STRUCT => {
                let name = name.take().unwrap_or_else(|| table.len().to_string());
                let packed = fields.required()? != 0;
                let members = list(&table, fields)?;
                table.push(types.named_structure(&name, (code == NAMED_STRUCT).then_some(&members), packed)?);
            }
            _ => table.push(unnamed_type(types, &table, code, fields)?),
        }
        Ok(())
    })?;
    Ok(table)
}

fn list(table: &[Type], fields: Fields) -> Result<Vec<Type>> {
    fields.0.iter().map(|&index| entry(table, index).copied()).collect()
}

fn unnamed_type(types: &Types, table: &[Type], code: u64, mut fields: Fields) -> Result<Type> {
    let first = fields.optional();
    Ok(match code {
        VOID => Type::VOID,
        LABEL => Type::LABEL,
        TOKEN => Type::TOKEN,
        METADATA => Type::METADATA,
        HALF => Type::HALF,
        BFLOAT => Type::BFLOAT,
        FLOAT => Type::FLOAT,
        DOUBLE => Type::DOUBLE,
        X86_FP80 => Type::X86_FP80,
        FP128 => Type::FP128,
        PPC_FP128 => Type::PPC_FP128,
        INTEGER | BYTE => int_type(first)?,
        POINTER => Type::ptr(address_space(first)?),
        ARRAY => types.array(fields.entry(table)?, first)?,
        VECTOR if fields.0.get(1).is_some_and(|&scalable| scalable != 0) => {
            return Err(unsupported("a scalable vector"));
        }
        VECTOR => vector_type(types, fields.entry(table)?, first)?,
        LITERAL_STRUCT => types.structure(&list(table, fields)?, first != 0)?,
        FUNCTION => signature(types, fields.entry(table)?, &list(table, fields)?, first != 0)?,
        TYPED_POINTER => return Err(typed_pointers()),
        MMX | AMX | TARGET => return Err(unsupported("a target's own type, such as `x86_amx`,")),
        _ => return Err(malformed("unknown kind of type")),
    })
}

/// Text can't nest signatures, and nothing limits how deep they could go.
fn signature(types: &Types, result: Type, params: &[Type], variadic: bool) -> Result<Type> {
    if params.iter().chain([&result]).any(|ty| ty.is_signature()) {
        return Err(malformed("a signature holds another"));
    }
    Ok(types.function(result, params, variadic))
}
