//! A reader, disassembler and decompiler for early Java class files.
//!
//! ```
//! use discdig_jvm::{Class, Op, Strings};
//!
//! # fn main() -> discdig_core::Result<()> {
//! # let bytes = discdig_fixtures::jvm::greeter().to_bytes();
//! let class = Class::parse(&bytes, Strings::of(&bytes))?;
//! for code in class.methods.iter().filter_map(|method| method.code.as_ref()) {
//!     for instruction in code.instructions()? {
//!         if let Op::Invoke(_, index) = instruction.op {
//!             let callee = class.pool.member(index)?;
//!             println!("{}.{}", callee.class, callee.name);
//!         }
//!     }
//! }
//! # Ok(())
//! # }
//! ```

mod decompile;
mod family;
mod format;
mod listing;
mod literal;
mod read;
mod skeleton;

use discdig_core::Family;

pub use decompile::{Annotator, Library, Source, Style};
pub use format::{CLASS, ClassLayer};
pub use read::access::Access;
pub use read::class::{Class, Code, Field, Handler, InnerClass, Line, LocalVariable, Method, Version};
pub use read::descriptor::{Base, Signature, Type};
pub use read::instruction::{
    Arithmetic, Comparison, Dispatch, Instruction, Kind, Op, Place, Shuffle, Switch, Test, mnemonic,
};
pub use read::outline::{MAGIC, Outline};
pub use read::pool::{Constant, MemberRef, Pool};
pub use read::strings::{Strings, normalise};
pub use skeleton::Skeletons;

/// The formats and surveys of this crate.
pub static FAMILY: Family = Family { formats: &[&CLASS], surveys: &[] };
