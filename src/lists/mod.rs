//! Lists of people and programs, as users type them or save them from a spreadsheet.

pub mod class_list;
pub mod key_file;
mod name_mapper;
pub mod roster_file;
pub mod table_file;
pub mod text_file;

pub use self::name_mapper::NameMapper;
