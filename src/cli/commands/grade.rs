//! `noughts grade`

use std::fmt;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, bail};
use serde::Serialize;
use tokio_util::sync::CancellationToken;

use crate::cli::args::terms::{ChosenTerms, OpeningArgs, TermsArgs, TermsRequest};
use crate::cli::args::{SandboxArgs, SubmissionArgs, values};
use crate::cli::{output, running};
use crate::grading::{
    Class, FilledGradebook, GRADEBOOK_CSV, GradeDirectory, Gradebook, Grader, MarkTable,
};
use crate::program::{Dialect, Program};
use crate::project::{a_few, starter_digests};
use crate::runner::Warning;
use crate::sys;
use crate::terms::{Purpose, Terms};

const EXAMPLES: &str = "Examples:
  noughts grade submissions.zip --list
  noughts grade submissions.zip --out results
  noughts grade submissions.zip --out results --resume --gradebook worksheet.csv
  noughts grade submissions.zip --out results --only Ann_Vale";

#[derive(clap::Args)]
#[command(
    after_help = EXAMPLES,
    after_long_help = format!(
        "The game, the limits and the marks come from noughts.toml in the current directory. \
         Every submission is built and run in a sandbox.\n\n{EXAMPLES}"
    )
)]
pub struct Args {
    /// The zip file or directory that contains the submissions
    ///
    /// This can be a download from Canvas, Moodle, Blackboard, Brightspace or Gradescope. It can also be a directory with one directory, archive or source file for each student.
    #[arg(value_name = "DOWNLOAD")]
    submissions: PathBuf,
    /// List the submissions without building or running them
    #[arg(long, conflicts_with = "only")]
    list: bool,
    /// Write the marks and the feedback to this directory
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Keep the marks in --out, and grade only new or changed submissions
    ///
    /// Submissions that could not be built or run last time are also tried again.
    #[arg(long, requires = "out")]
    resume: bool,
    /// Grade only this student, and print their feedback
    ///
    /// NAME is the student's name or id, as in marks.csv. With --out, the new mark replaces the earlier mark. May be repeated.
    #[arg(long, value_name = "NAME")]
    only: Vec<String>,
    /// Fill the marks into a copy of this gradebook
    ///
    /// FILE is a CSV file from Canvas, Moodle or Blackboard. The copy is written to gradebook.csv in the --out directory.
    #[arg(long, value_name = "FILE")]
    gradebook: Option<PathBuf>,
    /// The gradebook column for the marks, by heading or number
    ///
    /// Columns are numbered from 1. This flag is needed only if several columns could take the marks.
    #[arg(long, value_name = "COLUMN", requires = "gradebook")]
    column: Option<String>,
    /// Print the marks as one JSON object
    #[arg(long)]
    json: bool,
    /// How many submissions to grade at once
    ///
    /// [default: the number of cores]
    #[arg(long, value_name = "N", value_parser = values::count)]
    concurrency: Option<usize>,
    #[command(flatten)]
    class: SubmissionArgs,
    #[command(flatten)]
    sandbox: SandboxArgs,

    /// How many games to play against each house level in the marks
    ///
    /// [default: the value of games in noughts.toml, or else as many as it takes to decide each requirement]
    #[arg(long, value_name = "N", value_parser = values::count)]
    games: Option<usize>,
    /// The protocol that the bots speak [default: noughts]
    #[arg(long, value_enum, ignore_case = true)]
    dialect: Option<Dialect>,
    /// The random seed for the opponents and the openings [default: 1]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    #[command(flatten)]
    openings: OpeningArgs,
    #[command(flatten)]
    terms: TermsArgs,
}

/// What the command prints.
#[derive(Serialize)]
struct GradeReport {
    #[serde(flatten)]
    table: MarkTable,
    gradebook: Option<FilledGradebook>,
    /// The highest possible mark.
    out_of: Option<f64>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    sys::raise_descriptor_limit();
    running::on_a_thread(move |stop| args.run(stop))
}

impl Args {
    fn run(&self, stop: &CancellationToken) -> anyhow::Result<ExitCode> {
        if self.gradebook.is_some() && self.out.is_none() && !self.list {
            bail!(
                "--gradebook needs --out DIR, the directory for the filled-in copy of the gradebook"
            );
        }
        let (dialect, openings, terms) = (self.dialect, self.openings.clone(), self.terms.clone());
        let chosen = TermsRequest { dialect, seed: self.seed, openings, terms }.with_file(&[])?;
        let game = chosen.game_for(&[chosen.dialect()])?.unwrap_or_default();
        let starters = starter_digests(&game);
        let terms = chosen.terms(Purpose::Contest, game, &[chosen.dialect()], true)?;
        let mut grader = if self.list { None } else { Some(self.grader(&chosen, terms)?) };

        let download = self.class.download(&self.submissions, self.out.as_deref())?;
        let read = |path| Gradebook::read(path, download.layout, self.column.as_deref());
        let gradebook = self.gradebook.as_deref().map(read).transpose()?;
        let mut class = Class::list(download, self.class.recipe().as_ref(), stop)?;
        let out_of =
            chosen.grading.as_ref().map(|it| it.marks.iter().map(|(_, points)| points).sum());
        let report_on = |class: &Class| {
            let levels =
                chosen.grading.as_ref().map(|grading| grading.levels()).unwrap_or_default();
            let table = MarkTable::new(class, levels, &starters, self.list);
            GradeReport { gradebook: gradebook.as_ref().map(|it| it.fill(&table)), table, out_of }
        };
        let Some(grader) = &mut grader else {
            output::report(&report_on(&class), self.json)?;
            return Ok(ExitCode::SUCCESS);
        };

        let mut directory = self.grade(&mut class, grader, stop)?;
        let mut report = report_on(&class);
        if let Some(out) = &self.out {
            publish(out, &mut directory, &class, &report)?;
        }
        if !self.only.is_empty() {
            let named = self.named(&class)?;
            report.table.students.retain(|row| named.contains(&row.record));
        }
        output::report(&report, self.json)?;
        if !self.only.is_empty() && !self.json {
            for row in &report.table.students {
                output::print(&format!("\n{}", directory.feedback(&class, row)?))?;
            }
        }
        self.status(&class, &report.table, stop)
    }

    fn grader(&self, chosen: &ChosenTerms, terms: Terms) -> anyhow::Result<Grader> {
        let mut grading = chosen.required_grading()?;
        grading.games = self.games.or(grading.games);
        let mut program = Program {
            dialect: chosen.dialect(),
            has_bare_environment: true,
            ..Program::new(Vec::new())
        };
        terms.impose_on(&mut program);
        chosen.announce(&terms.game.to_string(), &terms, true);
        let concurrency = self.concurrency.unwrap_or(sys::usable_cores().len());
        let (recipe, build_time) = (self.class.recipe(), self.class.build_time);
        let grader = Grader { terms, grading, program, recipe, build_time, concurrency };
        grader.check_config(grader.program.clone(), 0).validate()?;
        Ok(grader)
    }

    /// The numbers of the submissions that `--only` names.
    fn named(&self, class: &Class) -> anyhow::Result<Vec<usize>> {
        let mut numbers =
            self.only.iter().map(|name| class.find(name)).collect::<Result<Vec<_>, _>>()?;
        numbers.sort_unstable();
        numbers.dedup();
        Ok(numbers)
    }

    /// Grades what the flags ask for, and returns the directory that holds the grades.
    fn grade(
        &self,
        class: &mut Class,
        grader: &mut Grader,
        stop: &CancellationToken,
    ) -> anyhow::Result<GradeDirectory> {
        let named = self.named(class)?;
        let private = [Some(&self.submissions), self.out.as_ref(), self.gradebook.as_ref()];
        let private: Vec<&Path> = private.into_iter().flatten().map(PathBuf::as_path).collect();
        grader.program.sandbox = self
            .sandbox
            .open(!self.class.no_sandbox, &private, &[class.launch()])?
            .map(|it| it as _);

        let mut directory = match &self.out {
            Some(out) => GradeDirectory::open(out, self.resume || !named.is_empty(), class, warn)?,
            None => GradeDirectory::temporary()?,
        };
        class.take_up(directory.grades()?, grader)?;
        let numbers = if named.is_empty() { class.ungraded() } else { named };
        let kept = class.download.hand_ins.len() - numbers.len();
        if self.only.is_empty() && kept > 0 {
            output::warn(&format!("{kept} of the submissions are unchanged, and keep their marks"));
        }

        for record in numbers.iter().map(|&it| &class.records[it]).filter(|_| !self.only.is_empty())
        {
            if let Some(marking) = &record.grade.marking {
                output::warn(&format!(
                    "the earlier mark of {} was {}",
                    record.names[0],
                    marking.earned()
                ));
            }
        }

        let bar = output::progress_bar(numbers.len() as u64);
        bar.set_message(format!("0 of {} graded", numbers.len()));
        class.grade(&numbers, grader, stop, |record, findings| {
            bar.inc(1);
            bar.set_message(format!("{} of {} graded", bar.position(), numbers.len()));
            directory.save(&record.grade, findings)
        })?;
        Ok(directory)
    }

    fn status(
        &self,
        class: &Class,
        table: &MarkTable,
        stop: &CancellationToken,
    ) -> anyhow::Result<ExitCode> {
        let again = if self.out.is_some() && self.only.is_empty() {
            "add --resume to the same command"
        } else {
            "run the same command again"
        };
        if stop.is_cancelled() {
            output::warn(&format!("grading was interrupted. To finish, {again}"));
            return Ok(ExitCode::from(running::INTERRUPTED));
        }
        let wronged =
            table.students.iter().filter(|row| class.records[row.record].grade.is_machines_fault());
        let names: Vec<_> = wronged.map(|row| row.name.as_str()).collect();
        if !names.is_empty() {
            bail!(
                "this machine could not build or run {}. The note in the table gives the cause. Fix the cause, then {again}",
                a_few(&names)
            );
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn warn(warning: Warning) {
    output::warn(&warning.to_string());
}

fn publish(
    out: &Path,
    directory: &mut GradeDirectory,
    class: &Class,
    report: &GradeReport,
) -> anyhow::Result<()> {
    let (copy, gradebook) =
        (out.join(GRADEBOOK_CSV), report.gradebook.as_ref().map(|it| &*it.bytes));
    let had_copy = copy.try_exists().with_context(|| {
        format!("cannot read {}. Check the permissions of {}", copy.display(), out.display())
    })?;
    let unzipped = directory.publish(class, &report.table, gradebook, warn)?;

    let mut files = vec!["marks.csv", "feedback/"];
    files.extend(unzipped.as_ref().map(|_| "feedback.zip"));
    files.extend(gradebook.map(|_| GRADEBOOK_CSV));
    output::warn(&format!("wrote {} in {}", files.join(", "), out.display()));
    if let Some(names) = unzipped.filter(|names| !names.is_empty()) {
        let system = report.table.layout;
        output::warn(&format!(
            "feedback.zip leaves out {}, because the download has no upload id for {system} to attach the feedback to. Send their feedback yourself, from feedback/",
            a_few(&names)
        ));
    }
    if had_copy && gradebook.is_none() {
        output::warn(&format!(
            "removed {}, because its marks may be out of date. Add --gradebook to write it again",
            copy.display()
        ));
    }
    Ok(())
}

impl fmt::Display for GradeReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.table)?;
        let Some(gradebook) = &self.gradebook else { return Ok(()) };
        let FilledGradebook { column, matched, filled, .. } = gradebook;
        write!(f, "\nGradebook column: \"{column}\". Rows that match a submission: {matched}.")?;
        if !self.table.is_listing {
            write!(f, " Marks filled in: {filled}.")?;
        }
        writeln!(f)?;
        if let (Some(theirs), Some(ours)) = (gradebook.out_of, self.out_of)
            && (theirs - ours).abs() > 1e-6
        {
            writeln!(
                f,
                "  The column is out of {theirs} points, but your marks are out of {ours}. Marks are not scaled, so change the points in the gradebook or under [grading]."
            )?;
        }
        for (heading, names) in [
            ("In the download, but not in the gradebook", &gradebook.only_in_download),
            ("In the gradebook, but not in the download", &gradebook.only_in_gradebook),
            ("Not filled in, because several submissions match the same row", &gradebook.ambiguous),
            ("Not filled in, because the student is excused", &gradebook.excused),
            ("Earlier marks that were replaced", &gradebook.replaced),
        ] {
            if !names.is_empty() {
                writeln!(f, "  {heading}: {}", names.join("; "))?;
            }
        }
        Ok(())
    }
}
