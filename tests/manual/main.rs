//! The manual against the program: each page's commands are run, and every link is followed.
//!
//! A page's code blocks run in order, in a new directory that holds a copy of `examples/`.
//! In a `console` block, a line that starts with `$ ` is a command, and the other lines are all that it
//! prints. These words may follow the language on a block's fence:
//!
//! | Word | Means |
//! |---|---|
//! | `file=NAME` | The block is saved under that name. It may have any language. |
//! | `replaces=NAME` | The block replaces the Python function in that file that has the same first line. |
//! | `fails` | The last command exits with another status than 0. |
//! | `varies` | Numbers may differ from run to run. |
//! | `end-varies` | The lines after the last `...` depend on chance, and are not compared. |
//! | `timed` | The same, and the status may be 0 or 1, because the verdict depends on the machine's speed. |
//! | `typed='A\|B'` | These lines of the block are typed, not printed. |
//! | `background` | The last command keeps running, and may print more. |
//! | `daemon` | The same, for a daemon. It gets free ports, and replaces the page's earlier daemon. |
//! | `needs=A,B` | The page needs these programs. |

#[path = "../daemon/support/installed.rs"]
mod installed;
mod links;
mod output;
mod page;
mod terminal;

use std::process::ExitCode;

use libtest_mimic::{Arguments, Trial};

use self::page::Page;

fn main() -> ExitCode {
    let mut trials = vec![
        Trial::test("links", || links::check(&Page::all())),
        Trial::test("output_that_differs_is_noticed", output::notices_differences),
    ];
    for page in Page::all().into_iter().filter(Page::has_commands) {
        trials.push(Trial::test(page.path.display().to_string(), move || terminal::replay(&page)));
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}
