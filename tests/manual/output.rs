//! Compares what a command prints with what the manual shows.

use std::collections::BTreeMap;

use libtest_mimic::Failed;

/// A line that stands for any number of lines.
const GAP: &str = "...";
/// The ports that the manual shows. A test's daemon has free ports in their place.
pub const PORTS: [&str; 2] = ["3333", "8080"];

/// A running command.
pub trait Console {
    /// The line of output with this number, or `None` if the output ends before that line.
    fn line(&mut self, number: usize) -> Option<String>;
    fn type_line(&mut self, line: &str);
}

/// What a page shows for one command.
#[derive(Default)]
pub struct Expected<'a> {
    pub lines: &'a [&'a str],
    /// Those of the lines that the reader types, in order.
    pub typed: &'a [&'a str],
    pub numbers_vary: bool,
    pub may_print_more: bool,
}

/// The game ids, keys and ports that a page shows, with their values in this run.
#[derive(Clone, Default)]
pub struct StandIns(pub BTreeMap<String, String>);

impl StandIns {
    /// `text` with each stand-in replaced by its value.
    pub fn fill(&self, text: &str) -> String {
        words(text).into_iter().map(|word| self.0.get(word).map_or(word, String::as_str)).collect()
    }

    /// Whether the console's output is as `expected`. Each typed line is sent when its turn comes.
    pub fn follow(
        &mut self,
        expected: &Expected,
        console: &mut impl Console,
    ) -> Result<(), String> {
        let (mut next, mut is_in_gap, mut run) = (0, false, Vec::new());
        let mut typed = expected.typed.iter().peekable();
        for line in expected.lines.iter().map(Some).chain([None]) {
            let is_typed = line.is_some() && typed.peek().copied() == line;
            if let Some(line) = line.filter(|&&line| line != GAP && !is_typed) {
                run.push(*line);
                continue;
            }

            let must_end = line.is_none() && !expected.may_print_more;
            if !run.is_empty() || (must_end && !is_in_gap) {
                while let Err(fault) = self.match_run(&run, next, must_end, expected, console) {
                    if !is_in_gap {
                        return Err(fault);
                    }
                    console.line(next).ok_or(format!("no output matches:\n{}", run.join("\n")))?;
                    next += 1;
                }
                (next, is_in_gap) = (next + run.len(), false);
                run.clear();
            }
            if is_typed {
                console.type_line(&self.fill(typed.next().unwrap()));
            } else {
                is_in_gap = true;
            }
        }
        typed.next().map_or(Ok(()), |line| Err(format!("the block lacks the typed line {line:?}")))
    }

    /// Matches lines that have no gap between them. It learns stand-ins only if all the lines match.
    fn match_run(
        &mut self,
        run: &[&str],
        first: usize,
        must_end: bool,
        expected: &Expected,
        console: &mut impl Console,
    ) -> Result<(), String> {
        let mut learnt = self.clone();
        for (number, shown) in (first..).zip(run) {
            let real = console.line(number);
            if !real.as_ref().is_some_and(|real| learnt.matches(shown, real, expected.numbers_vary))
            {
                return Err(format!("the page has {shown:?}\nthe command  {real:?}"));
            }
        }
        if must_end && let Some(more) = console.line(first + run.len()) {
            return Err(format!("the page lacks {more:?}"));
        }
        *self = learnt;
        Ok(())
    }

    fn matches(&mut self, shown: &str, real: &str, numbers_vary: bool) -> bool {
        // Padding, signs and bars change with the numbers.
        let is_numeric = |letter: char| letter.is_ascii_digit() || " .,+-#".contains(letter);
        let [shown, real] = [shown, real].map(|line| {
            let mut words = words(line.trim_end());
            words.retain(|word| !(numbers_vary && word.chars().all(is_numeric)));
            words
        });
        let letters = |word: &str| word.replace(is_numeric, "");
        let mut is_alike = |index: usize| match (shown[index], real[index]) {
            (shown, real) if is_stand_in(shown) => {
                (PORTS.contains(&shown) || shown.len() == real.len())
                    && self.0.entry(shown.into()).or_insert(real.into()) == real
            }
            // The time for a move has begun to run when its line is written.
            (_, real) if shown[..index].ends_with(&["ms", "="]) => real.parse::<u64>().is_ok(),
            (shown, real) => shown == real || (numbers_vary && letters(shown) == letters(real)),
        };
        shown.len() == real.len() && (0..shown.len()).all(&mut is_alike)
    }
}

/// The lines up to the last gap and that gap, or all the lines if there is no gap.
pub fn up_to_last_gap<'a>(lines: &'a [&'a str]) -> &'a [&'a str] {
    lines.iter().rposition(|&line| line == GAP).map_or(lines, |gap| &lines[..=gap])
}

/// The runs of letters and digits in `text`, and each other character alone.
pub fn words(text: &str) -> Vec<&str> {
    let (mut words, mut rest) = (Vec::new(), text);
    while let Some(first) = rest.chars().next() {
        let end = rest.find(|letter: char| !letter.is_alphanumeric()).unwrap_or(rest.len());
        let (word, after) = rest.split_at(end.max(first.len_utf8()));
        words.push(word);
        rest = after;
    }
    words
}

/// Whether a word is a port, or looks like a game id or a key.
fn is_stand_in(word: &str) -> bool {
    let is_mixed = word.contains(char::is_numeric) && word.contains(char::is_lowercase);
    PORTS.contains(&word) || (is_mixed && [9, 32].contains(&word.len()))
}

impl Console for &str {
    fn line(&mut self, number: usize) -> Option<String> {
        self.split('/').nth(number).map(String::from)
    }

    fn type_line(&mut self, _: &str) {}
}

/// Every other trial rests on this comparison, so the comparison must be able to fail.
pub fn notices_differences() -> Result<(), Failed> {
    for (shown, mut real, numbers_vary, is_alike) in [
        ("a/b", "a/b", false, true),
        ("a/b", "a/c", false, false),
        ("a", "a/b", false, false),
        ("a/b", "a", false, false),
        ("a/.../b/c", "a/b/x/b/c", false, true),
        (".../b", "b/c", false, false),
        ("won 3", "won 4", false, false),
        ("won  3.5", "won 14", true, true),
        ("won 3", "lost 3", true, false),
        ("8k2f0q7xa/8k2f0q7xa", "b45n18se8/b45n18se8", false, true),
        ("8k2f0q7xa/8k2f0q7xa", "b45n18se8/b45n18se9", false, false),
    ] {
        let lines: Vec<&str> = shown.split('/').collect();
        let expected = Expected { lines: &lines, numbers_vary, ..Expected::default() };
        let outcome = StandIns::default().follow(&expected, &mut real);
        assert_eq!(outcome.is_ok(), is_alike, "{shown} against {real}: {outcome:?}");
    }
    Ok(())
}
