//! What a program sees in the sandbox: variables, toolchains, and its own files but no others.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

use crate::support::runs::{report_of, row};
use crate::support::{Finished, is_installed, noughts, project_file, run};

/// Takes the first free cell.
const PLAY: &str = r#"
import sys
for line in sys.stdin:
    keyword, *words = line.split()
    if keyword == "BOARD":
        cells = words[0].replace("/", "")
    elif keyword == "TURN":
        print("MOVE", cells.index("-") + 1, flush=True)
"#;
/// Reports each file under the teacher's home that it can read.
const LOOK: &str = r#"
import os, sys
home = os.environ["HOME"]
for folder, _, names in os.walk(home):
    for path in (os.path.join(folder, name) for name in names):
        if os.path.isfile(path) and os.path.getsize(path):
            print("sees", os.path.relpath(path, home), file=sys.stderr)
"#;

/// A teacher's home directory. Commands run in its `class`.
struct Home {
    _folder: TempDir,
    root: PathBuf,
    /// What comes first on `PATH`.
    path: Vec<PathBuf>,
    /// A Python that needs no version manager, and so no other home.
    python: PathBuf,
    /// Where a copy of that Python finds its shared library.
    libraries: PathBuf,
}

impl Home {
    fn new() -> Option<Home> {
        if !is_installed("bwrap") || !is_installed("python3") {
            return None;
        }
        let folder = TempDir::new().unwrap();
        let root = folder.path().canonicalize().unwrap();
        fs::create_dir(root.join("class")).unwrap();
        let found =
            run(Command::new("python3").args(["-c", "import sys; print(sys.executable)"]), "");
        let python = Path::new(found.stdout.trim()).canonicalize().unwrap();
        let libraries = root.join("lib");
        let home =
            Home { _folder: folder, path: vec![root.join(".python")], root, python, libraries };
        home.link(".python/python3", &home.python);
        Some(home)
    }

    fn at(&self, name: &str) -> PathBuf {
        let path = self.root.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.at(name), text).unwrap();
        if text.starts_with("#!") {
            fs::set_permissions(self.at(name), fs::Permissions::from_mode(0o755)).unwrap();
        }
    }

    fn link(&self, name: &str, target: impl AsRef<Path>) {
        symlink(target, self.at(name)).unwrap();
    }

    fn put_on_path(&mut self, name: &str) {
        self.path.insert(0, self.root.join(name));
    }

    /// A bot that runs `first`, reports what it sees, and plays.
    fn write_bot(&self, name: &str, first: &str) {
        self.write(name, &format!("{first}\n{LOOK}{PLAY}"));
    }

    /// A Python of its own under `prefix`, laid out as uv lays one out. Returns its file's name.
    fn install_python(&mut self, prefix: &str) -> String {
        let script = "import glob, os, shutil, sys
library = os.path.dirname(os.__file__)
name, prefix = os.path.basename(library), sys.argv[1]
os.makedirs(prefix + '/bin', exist_ok=True)
shutil.copy(sys.executable, f'{prefix}/bin/{name}')
unneeded = shutil.ignore_patterns('test', '*-packages', '__pycache__', 'config-*', 'idlelib', 'sitecustomize.py')
shutil.copytree(library, f'{prefix}/lib/{name}', ignore=unneeded)
for shared in glob.glob(f'{library}/../lib{name}.so*'):
    shutil.copy(shared, prefix + '/lib')
print(name)";
        let done = run(Command::new(&self.python).args(["-c", script]).arg(self.at(prefix)), "");
        assert_eq!(done.code, Some(0), "{done:?}");
        self.libraries = self.root.join(prefix).join("lib");
        done.stdout.trim().into()
    }

    fn command(&self, flags: &str) -> Command {
        let _ = fs::remove_dir_all(self.root.join("class/results"));
        let mut command = noughts(&format!(
            "tournament --house easy --games 1 --turn 30 --start-time 30 --out results {flags}"
        ));
        let inherited = std::env::var_os("PATH").unwrap();
        let path = self.path.iter().cloned().chain(std::env::split_paths(&inherited));
        command.current_dir(self.root.join("class")).env("HOME", &self.root);
        command.env("PATH", std::env::join_paths(path).unwrap());
        command.env("LD_LIBRARY_PATH", &self.libraries);
        command
    }

    /// Plays a tournament in which every entry must be able to play.
    #[track_caller]
    fn play(&self, flags: &str) -> Finished {
        let finished = run(self.command(flags).arg("--json"), "");
        let report: Value =
            serde_json::from_str(&finished.stdout).unwrap_or_else(|_| panic!("{finished:?}"));
        for row in report["standings"].as_array().unwrap() {
            assert!(row["set_aside"].is_null(), "{row}\n{}", finished.stderr);
        }
        finished
    }

    fn stderr_of(&self, name: &str) -> String {
        fs::read_to_string(self.root.join(format!("class/results/stderr/{name}.txt"))).unwrap()
    }

    /// The files that an entry saw, in order, less those of any Python's library.
    fn seen_by(&self, name: &str) -> String {
        let text = self.stderr_of(name);
        let mut seen: Vec<_> = text.lines().filter_map(|line| line.strip_prefix("sees ")).collect();
        seen.retain(|path| {
            !["lib/python3", "libpython", ".python/", "__pycache__"]
                .iter()
                .any(|part| path.contains(part))
        });
        seen.sort();
        seen.dedup();
        seen.join(" ")
    }
}

fn class_program(name: &str) -> String {
    fs::read_to_string(project_file("tests/daemon/programs/class").join(name)).unwrap()
}

#[test]
fn variables_pass_by_their_exact_names() {
    let Some(home) = Home::new() else { return };
    home.write_bot("class/in/ann/bot.py", "import os, sys; print(os.environ, file=sys.stderr)");
    let mut command = home.command("--submissions in");
    for name in ["LANGCHAIN_API_KEY", "HOMEBREW_TOKEN", "PATH_KEY", "LC_KEY", "PYENV_KEY", "TZ_KEY"]
    {
        command.env(name, "secret");
    }
    report_of(command.env("TZ", "Pacific/Fiji"));
    let variables = home.stderr_of("ann");
    assert!(variables.contains("Pacific/Fiji") && !variables.contains("secret"), "{variables}");
}

#[test]
fn a_toolchain_is_shown_without_its_neighbours_and_a_flag_shows_more() {
    let Some(mut home) = Home::new() else { return };
    let python = home.install_python("project");
    home.link("bin/python3", format!("../project/bin/{python}"));
    home.link(".local/bin/tool", "../../tool/bin/tool");
    for name in ["bin/backup", "project/bin/deploy", "tool/bin/tool", ".cargo/bin/cargo"] {
        home.write(name, "#!/bin/sh\n");
    }
    for name in [
        "project/.env",
        "project/lib/keys.py",
        "tool/.env",
        "tool/lib/a",
        ".cargo/credentials.toml",
    ] {
        home.write(name, "secret");
    }
    for name in [".cargo/bin", ".local/bin", "bin"] {
        home.put_on_path(name);
    }
    // Naming a program, or a link with a toolchain's name, does not get it shown.
    home.write("class/in/ann/build.sh", "ln -s ~/bin/backup ruby");
    home.write("class/in/ann/run.sh", "false && backup ~/bin/backup ./ruby\nexec python3 bot.py");
    home.write_bot("class/in/ann/bot.py", "");

    home.play("--submissions in");
    let toolchains = format!(".cargo/bin/cargo bin/python3 project/bin/{python}");
    assert_eq!(home.seen_by("ann"), toolchains);
    home.play("--submissions in --sandbox-show ../tool/lib");
    assert_eq!(home.seen_by("ann"), format!("{toolchains} tool/lib/a"));
}

#[test]
fn a_virtual_environment_runs_the_python_that_its_links_lead_to() {
    let Some(mut home) = Home::new() else { return };
    let python = home.install_python("uv/cpython-3.x.1");
    home.link("uv/cpython-3.x", home.at("uv/cpython-3.x.1"));
    home.link("class/.venv/bin/python", home.at("uv/cpython-3.x/bin").join(&python));
    home.link("class/.venv/bin/python3", "python");
    home.write(
        "class/.venv/pyvenv.cfg",
        &format!("home = {}\n", home.at("uv/cpython-3.x/bin").display()),
    );
    home.write(&format!("class/.venv/lib/{python}/site-packages/course.py"), "");
    let first = "import course, os; assert '/uv/cpython-3.x' in os.__file__, os.__file__";
    home.write_bot("class/in/ann/bot.py", first);
    home.write_bot("class/ben.py", first);
    home.write_bot(
        "class/cy.py",
        &format!("#!{}\n{first}", home.at("class/.venv/bin/python").display()),
    );
    home.write_bot("class/di/bot.py", first);
    home.write("class/di/run.sh", "exec .venv/bin/python di/bot.py");
    home.write("class/class.csv", "ben,.venv/bin/python ben.py\ncy,./cy.py\ndi,sh di/run.sh");

    home.play("--roster class.csv");
    home.put_on_path("class/.venv/bin");
    home.play("--submissions in");
}

#[test]
fn a_toolchain_that_would_be_another_in_the_sandbox_is_refused() {
    let Some(mut home) = Home::new() else { return };
    home.write("bin/node", "#!/bin/sh\ncat ~/.chosen 2>/dev/null || echo v1\n");
    home.write(".chosen", "v2\n");
    home.put_on_path("bin");
    home.write_bot("class/in/ann/bot.py", "");
    home.play("--submissions in");

    home.write("class/in/ben/bot.js", "1");
    let refused = run(&mut home.command("--submissions in"), "");
    assert_eq!(refused.code, Some(1));
    assert!(
        refused
            .stderr
            .contains(r#"bin/node does not work in the sandbox: its version is "v1" in the sandbox, but "v2" outside"#),
        "{refused:?}"
    );
    let shown = report_of(&mut home.command("--submissions in --sandbox-show ../.chosen"));
    assert!(row(&shown, "ann")["set_aside"].is_null());
}

#[test]
fn a_roster_is_sandboxed_and_a_row_sees_the_source_beside_it_but_not_a_rivals() {
    let Some(home) = Home::new() else { return };
    home.write_bot("class/ann.py", "import util, search.deep\nopen('log.txt', 'a').write('more')");
    home.write_bot("class/ben.py", "import util, tactics");
    home.write_bot("class/cy/bot.py", "import own");
    home.write_bot("class/eve.py", "# cy results __pycache__");
    for name in ["util.py", "tactics.py", "search/deep.py", "cy/own.py", "log.txt", "grades.csv"] {
        home.write(&format!("class/{name}"), "'text'");
    }
    home.link("class/stolen.py", "grades.csv");
    home.write(
        "class/class.csv",
        "ann,python3 ann.py --log=log.txt\nben,python3 ben.py\ncy,python3 cy/bot.py",
    );
    let play = |flags: &str| {
        report_of(home.command(flags).args([
            "--roster",
            "class.csv",
            "--bot",
            "eve=python3 eve.py",
        ]))
    };

    play("");
    assert_eq!(
        home.seen_by("ann"),
        "class/ann.py class/log.txt class/search/deep.py class/util.py"
    );
    assert_eq!(home.seen_by("ben"), "class/ben.py class/tactics.py class/util.py");
    assert_eq!(home.seen_by("cy"), "class/cy/bot.py class/cy/own.py");
    assert_eq!(home.seen_by("eve"), "class/eve.py");
    assert_eq!(fs::read_to_string(home.at("class/log.txt")).unwrap(), "'text'");

    play("--sandbox-show .");
    assert_eq!(home.seen_by("eve"), "class/eve.py class/grades.csv class/stolen.py");
    play("--no-sandbox");
    assert!(home.seen_by("eve").contains("class/ben.py class/class.csv"));
}

#[test]
fn a_directory_that_holds_what_is_not_the_entrys_is_never_shown_whole() {
    let Some(home) = Home::new() else { return };
    for name in ["ann.py", "ben.py", "all/cy.py", "all/di/bot.py"] {
        home.write_bot(&format!("class/{name}"), "");
    }
    for name in ["grades.csv", "all/notes.txt", "all/di/book.txt"] {
        home.write(&format!("class/{name}"), "text");
    }
    home.write(
        "class.csv",
        "name,command,dir\nann,python3 ann.py,.\nben,python3 ben.py . .. / all/di,\n\
         cy,python3 cy.py,all\ndi,python3 bot.py,all/di",
    );
    let finished = home.play("--roster ../class.csv");
    assert!(finished.stderr.contains("class/all holds more than one program's files"));
    assert_eq!(home.seen_by("ann"), "class/ann.py");
    assert_eq!(home.seen_by("ben"), "class/ben.py");
    assert_eq!(home.seen_by("cy"), "class/all/cy.py");
    assert_eq!(home.seen_by("di"), "class/all/di/book.txt class/all/di/bot.py");
}

#[test]
fn a_students_script_or_link_gets_nothing_by_naming_it() {
    let Some(home) = Home::new() else { return };
    for name in ["ann.py", "ben/bot.py", "eve.py", "fay/bot.py"] {
        home.write_bot(&format!("class/{name}"), "");
    }
    for name in ["class/grades.csv", "class/ben/own.py", "private/solution.py"] {
        home.write(name, "'text'");
    }
    home.write(
        "class/eve.sh",
        "true grades.csv class.csv ann.py ben/own.py ../private/solution.py\nexec python3 eve.py",
    );
    home.link("class/fay/book.txt", "../grades.csv");
    home.write(
        "class/class.csv",
        "ann,python3 ann.py\nben,python3 ben/bot.py\neve,sh eve.sh\nfay,python3 fay/bot.py fay/book.txt",
    );
    let finished = home.play("--roster class.csv");
    assert_eq!(home.seen_by("eve"), "class/eve.py class/eve.sh");
    assert_eq!(home.seen_by("fay"), "class/fay/bot.py");
    assert_eq!(home.seen_by("ann"), "class/ann.py");
    for name in ["eve", "fay"] {
        assert!(finished.stderr.contains(&format!("grades.csv from {name}, because")));
    }
}

#[test]
fn a_rosters_usual_commands_work_in_the_sandbox() {
    let Some(mut home) = Home::new() else { return };
    let rows = [
        ("absolute", format!("python3 {}", home.at("far/bot.py").display())),
        ("above", "python3 ../up/../up/bot.py".into()),
        ("script", "./script.py".into()),
        ("wrapper", "wrap/run.sh".into()),
        ("link", "python3 latest.py".into()),
        ("module", "python3 -m package.bot".into()),
        ("phrase", "sh -c 'cd phrase && exec python3 bot.py'".into()),
        ("installed", "env DEPTH=4 mybot".into()),
    ];
    let mut roster: String = rows.iter().map(|(name, row)| format!("{name},{row}\n")).collect();
    for folder in ["far", "up", "class/wrap", "class/v2", "class/phrase"] {
        home.write_bot(
            &format!("{folder}/bot.py"),
            "import helper, sys; [open(it) for it in sys.argv[1:]]",
        );
        home.write(&format!("{folder}/helper.py"), "");
    }
    home.write_bot("class/script.py", "#!/usr/bin/env python3");
    home.write(
        "class/wrap/run.sh",
        "#!/bin/sh\ncd \"$(dirname \"$0\")\"\nexec python3 bot.py book.txt",
    );
    home.write("class/wrap/book.txt", "text");
    home.link("class/current", "v2");
    home.link("class/latest.py", "current/bot.py");
    home.write_bot("class/package/bot.py", "from . import helper");
    home.write("class/package/helper.py", "");
    home.write_bot("bin/mybot", "#!/usr/bin/env python3");
    home.write("bin/backup.sh", "secret");
    home.put_on_path("bin");
    if is_installed("node") {
        home.write("class/js/bot.js", &format!("require('lib');\n{}", class_program("bot.js")));
        home.write("class/js/node_modules/lib/package.json", r#"{"main": "it.js"}"#);
        home.write("class/js/node_modules/lib/it.js", "");
        roster.push_str("node,node js/bot.js\n");
    }
    if is_installed("javac") {
        for name in ["Ann", "Ben"] {
            home.write(
                &format!("class/{name}.java"),
                &class_program("Bot.java").replace("Bot", name),
            );
            roster.push_str(&format!("{name},java -cp classes {name}\n"));
        }
        let mut javac = Command::new("javac");
        javac.args(["-d", "classes", "Ann.java", "Ben.java"]).current_dir(home.at("class"));
        assert_eq!(run(&mut javac, "").code, Some(0));
    }
    home.write("class/class.csv", &roster);
    home.play("--roster class.csv");
    assert_eq!(home.seen_by("installed"), "bin/mybot");

    home.write("class/class.csv", "typo,./scirpt.py");
    let report = report_of(&mut home.command("--roster class.csv"));
    assert_eq!(row(&report, "typo")["set_aside"]["kind"], "missing");
}
