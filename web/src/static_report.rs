//! A tournament as files that a browser opens with no server, drawn by the page's own code.
//!
//! From a file, a browser neither fetches data nor imports modules. So the modules are bundled into the
//! page, and games are scripts, loaded when they are looked at.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{assets, bundle, shapes};
use crate::model::{GameRecord, Verdict};
use crate::rules::{Mark, Setup};
use crate::store::GameDetails;

const TEMPLATE: &str = include_str!("page/report.html");
const STYLES: [&str; 3] = ["style.css", "board.css", "tables.css"];
/// How much of one file's games gathers before it is written. There may be too many files to keep open.
const BUFFER_BYTES: usize = 64 * 1024;

pub struct StaticReport {
    folder: PathBuf,
    /// By the number of their file.
    unwritten: BTreeMap<usize, Vec<u8>>,
}

impl StaticReport {
    /// Begins one in a `folder` that holds none.
    pub fn create(folder: &Path) -> io::Result<StaticReport> {
        fs::create_dir_all(folder.join("games"))?;
        Ok(StaticReport { folder: folder.into(), unwritten: BTreeMap::new() })
    }

    /// `rows` are those of X and O in the standings. The game goes in the file of the higher row, where
    /// a pair's games are found, and in the file of whoever did not score, for their list of losses.
    pub fn add_game(
        &mut self,
        rows: [usize; 2],
        game: &GameRecord,
        details: &GameDetails,
    ) -> io::Result<()> {
        let json = shapes::run_game(game, details);
        for mark in Mark::BOTH {
            let row = rows[mark.index()];
            let has_scored = [Verdict::Won(mark), Verdict::Draw].contains(&game.ending.verdict);
            if has_scored && row > rows[mark.opponent().index()] {
                continue;
            }
            let unwritten = self.unwritten.entry(row).or_default();
            writeln!(unwritten, "games.push({json});")?;
            if unwritten.len() > BUFFER_BYTES {
                self.flush(row)?;
            }
        }
        Ok(())
    }

    pub fn finish(mut self, setup: Setup, mut summary: Value) -> io::Result<()> {
        while let Some(&row) = self.unwritten.keys().next() {
            self.flush(row)?;
        }
        summary["setup"] = shapes::setup(setup);
        let text = |name: &str| assets::file(name).expect("assets.rs lists every file").1;
        let page = TEMPLATE
            .replace("/*STYLES*/", &STYLES.map(text).concat())
            .replace("ICON", &svg_url(text("icon.svg")))
            .replace("/*SCRIPT*/", &bundle::inline_script("report.js", text))
            .replace("\"SUMMARY\"", &summary.to_string().replace('<', "\\u003c"));
        fs::write(self.folder.join("index.html"), page)
    }

    fn flush(&mut self, row: usize) -> io::Result<()> {
        let path = self.folder.join(format!("games/{row}.js"));
        let mut file = File::options().create(true).append(true).open(path)?;
        file.write_all(&self.unwritten.remove(&row).unwrap_or_default())
    }
}

/// A picture as a URL that can stand in an attribute.
fn svg_url(svg: &str) -> String {
    let escaped = svg.replace('%', "%25").replace('#', "%23").replace('<', "%3C");
    format!("data:image/svg+xml;charset=utf-8,{}", escaped.replace('\n', "%0A").replace('"', "%22"))
}
