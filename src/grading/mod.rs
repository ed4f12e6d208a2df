//! A course system's download in; marks and feedback out.
//!
//! A [`Download`] says whose files are whose. A [`Class`] takes each submission through the student's
//! own `check`, and keeps the grades in a [`GradeDirectory`]. A [`MarkTable`] is what the teacher reads.

mod autograder;
mod class;
mod download;
mod feedback;
mod grade;
mod gradebook;
mod grader;
mod hand_in;
mod layout;
mod marks;
mod results;
mod tournament_feedback;
mod unpack;

pub use self::autograder::write_gradescope;
pub use self::class::Class;
pub use self::download::Download;
pub use self::gradebook::{FilledGradebook, Gradebook};
pub use self::grader::Grader;
pub use self::hand_in::Submission;
pub use self::layout::DownloadLayout;
pub use self::marks::MarkTable;
pub use self::results::{GRADEBOOK_CSV, GradeDirectory};
pub use self::tournament_feedback::write_feedback;

#[cfg(test)]
mod tests;
