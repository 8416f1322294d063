//! Arithmetic instructions.

use super::prelude::*;
use super::signature::signatures;

const FLOAT_DATA: Class = Class::IEEE_FLOATS.or_shape(Class::COOP_MATRIX);
const INT_DATA: Class = Class::INTS.or_shape(Class::COOP_MATRIX);

signatures! { row(Op) {
    FAdd | FSub | FMul | FDiv: (Same, Same) -> FLOAT_DATA;
    IAdd | ISub | IMul | SDiv: (Shaped(INT_DATA), Shaped(INT_DATA)) -> INT_DATA;
}}
