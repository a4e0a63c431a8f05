//! What pointer origin and buffer promotion need of LLVM.

mod pointers;
