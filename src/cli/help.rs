//! The layout of the help: the list of commands, the headings of flags, and the flags that `-h` shows.

use clap::{Arg, ArgAction, Command};

/// The commands that `noughts --help` lists, by what they are for.
const GROUPS: [(&str, &str); 5] = [
    ("Play", "serve local"),
    ("Bots", "new check review match bot solve house"),
    ("Classes", "grade tournament"),
    ("Load", "load"),
    ("Server", "accounts hosted export backup completions"),
];

/// A heading, and the flags under it in their order.
type Section = (&'static str, &'static str);

/// The flags that many commands have. These sections follow a command's own sections.
const SHARED: [Section; 6] = [
    ("Game", "rules size k tiebreak opening preset strict terms"),
    ("Time limits", "turn clock warmup start-time engine-time"),
    ("Openings", "seed openings no-openings even-openings force-openings"),
    ("Running a bot", "dialect memory lenient dir trace"),
    ("Submissions", "layout build run build-time"),
    ("Sandbox", "sandbox no-sandbox sandbox-show"),
];
const RESULTS: Section = ("Results", "out resume redo keep json http pace");
const PROCESSORS: Section = ("Processors", "concurrency copies ponder shard");

/// The help of one command.
struct HelpLayout {
    command: &'static str,
    sections: &'static [Section],
    /// The flags that `-h` shows. `--help` shows every flag.
    common: &'static str,
}

/// A command that is not here has few flags, and shows them all under one heading.
const LAYOUTS: [HelpLayout; 11] = [
    HelpLayout {
        command: "serve",
        sections: &[
            ("Network", "listen web http public-url"),
            ("Database", "db registration keep-games"),
            ("Timeouts", "turn-time pair-delay idle-time stall-time return-time grace"),
            ("Limits", "max-connections max-per-address"),
            ("Logging", "log log-format"),
        ],
        common: "listen web http db registration turn-time log",
    },
    HelpLayout {
        command: "local",
        sections: &[("Playing", "bot style seed")],
        common: "bot style rules size k",
    },
    HelpLayout { command: "new", sections: &[], common: "rules size k turn" },
    HelpLayout {
        command: "check",
        sections: &[("Strength", "require games time"), ("Report", "json gradescope")],
        common: "require games json rules size k turn dialect lenient trace",
    },
    HelpLayout {
        command: "review",
        sections: &[
            ("The game to review", "db connect room moves"),
            ("Report", "think json"),
            ("Testing a bot at one move", "at input require"),
        ],
        common: "db connect moves json at input rules size k",
    },
    HelpLayout {
        command: "match",
        sections: &[("Match", "games sprt think"), RESULTS, PROCESSORS],
        common: "games sprt out resume json rules size k turn dialect",
    },
    HelpLayout {
        command: "bot",
        sections: &[
            ("Connection", "connect name key-file"),
            ("Opponent", "against room enter rated games side think seed"),
        ],
        common: "connect name against room enter games rules size turn dialect",
    },
    HelpLayout {
        command: "solve",
        sections: &[("Search", "think")],
        common: "think rules size k opening",
    },
    HelpLayout {
        command: "grade",
        sections: &[
            ("Grading", "list only games concurrency"),
            ("Results", "out resume gradebook column json"),
        ],
        common: "list only games out resume gradebook terms",
    },
    HelpLayout {
        command: "tournament",
        sections: &[
            ("Entries", "bot submissions roster house think"),
            ("Format", "format games rounds from top"),
            RESULTS,
            PROCESSORS,
        ],
        common: "bot submissions roster house format games out resume http rules size turn",
    },
    HelpLayout {
        command: "load",
        sections: &[
            ("Daemon", "connect room public timeout"),
            ("Load", "connections duration rate think ramp settle idle reconnect threads seed"),
            ("What is played", "script bot solo rated accounts"),
            ("Verdict", "require max-p99 max-shortfall repeat baseline tolerance"),
            ("Report", "json html"),
        ],
        common: "connect connections duration rate script require baseline json html",
    },
];

/// `command` with the help of each subcommand laid out.
pub fn laid_out(command: Command) -> Command {
    // The top level takes the daemon's flags, which `serve --help` lists.
    let mut command = with_list_of_commands(command).mut_args(|arg| arg.hide(true));
    for layout in &LAYOUTS {
        command = command.mut_subcommand(layout.command, |subcommand| layout.apply(subcommand));
    }
    command
}

impl HelpLayout {
    /// Each flag that the command may have, with its heading. A flag's first mention counts.
    fn flags(&self) -> Vec<(&'static str, &'static str)> {
        let mut flags = Vec::new();
        for (heading, names) in self.sections.iter().chain(&SHARED) {
            for name in names.split(' ') {
                if !flags.iter().any(|&(earlier, _)| earlier == name) {
                    flags.push((name, *heading));
                }
            }
        }
        flags
    }

    fn apply(&self, mut command: Command) -> Command {
        for (order, (name, heading)) in self.flags().into_iter().enumerate() {
            let found = command.get_arguments().find(|arg| arg.get_long() == Some(name));
            let Some(id) = found.map(|arg| arg.get_id().clone()) else { continue };
            let is_common = self.common.split(' ').any(|common| common == name);
            // `mut_arg` also moves the flag to the end, which puts the headings in our order.
            command = command.mut_arg(id, |arg| {
                arg.help_heading(heading).display_order(order).hide_short_help(!is_common)
            });
        }

        let help = Arg::new("help").short('h').long("help").action(ArgAction::Help);
        let text = "-h shows the common options, and --help shows them all";
        command.disable_help_flag(true).arg(help.help(text).help_heading("Help"))
    }
}

/// Clap has one heading for all subcommands, so the list is written here.
fn with_list_of_commands(command: Command) -> Command {
    let (styles, mut list) = (command.get_styles(), String::new());
    let (header, literal) = (styles.get_header(), styles.get_literal());
    for (mut group, names) in GROUPS {
        for subcommand in names.split(' ').filter_map(|name| command.find_subcommand(name)) {
            let (name, about) = (subcommand.get_name(), subcommand.get_about().unwrap_or_default());
            let gap = " ".repeat(9 - group.len());
            list +=
                &format!("{header}{group}{header:#}{gap}{literal}{name:13}{literal:#}{about}\n");
            group = "";
        }
    }
    command.help_template(format!(
        "{{about}}\n{{usage-heading}} noughts [COMMAND] [OPTIONS]\n\n{list}\n\
         For a command's options, run `noughts COMMAND -h`. For the daemon's options,\n\
         run `noughts serve -h`. For the version, run `noughts --version`.\n"
    ))
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;
    use crate::cli::Cli;

    fn command() -> Command {
        fn plain(command: Command) -> Command {
            command.term_width(100).mut_args(|arg| arg.hide_env_values(true)).mut_subcommands(plain)
        }
        let mut command = plain(laid_out(Cli::command()));
        command.build();
        command
    }

    fn names_in_order() -> impl Iterator<Item = &'static str> {
        GROUPS.iter().flat_map(|(_, names)| names.split(' '))
    }

    #[test]
    fn the_main_help_lists_each_command_once_and_fits_a_small_screen() {
        let command = Cli::command();
        let shown = command.get_subcommands().filter(|subcommand| !subcommand.is_hide_set());
        let mut shown: Vec<_> = shown.map(Command::get_name).collect();
        let mut grouped: Vec<_> = names_in_order().collect();
        shown.sort();
        grouped.sort();
        assert_eq!(grouped, shown);

        let help = self::command().render_long_help().to_string();
        assert!(help.lines().count() < 24 && help.lines().all(|line| line.len() <= 80), "{help}");
    }

    #[test]
    fn every_flag_has_a_heading_and_the_short_help_has_a_dozen_at_most() {
        for subcommand in command().get_subcommands().filter(|it| !it.is_hide_set()) {
            let name = subcommand.get_name();
            let flags = subcommand.get_arguments().filter(|arg| !arg.is_hide_set());
            let flags = flags.filter(|arg| arg.get_long().is_some_and(|long| long != "help"));
            let flags: Vec<&Arg> = flags.collect();
            assert!(
                flags.iter().filter(|arg| !arg.is_hide_short_help_set()).count() <= 12,
                "{name}"
            );

            let Some(layout) = LAYOUTS.iter().find(|it| it.command == name) else { continue };
            let longs: Vec<&str> = flags.iter().filter_map(|arg| arg.get_long()).collect();
            for long in &longs {
                let has_heading = layout.flags().iter().any(|(listed, _)| listed == long);
                assert!(has_heading, "{name} --{long} needs a heading");
            }
            for common in layout.common.split(' ') {
                assert!(longs.contains(&common), "{name} has no --{common}");
            }
        }
    }

    fn section_of(command: &mut Command, level: &str) -> String {
        let (name, help) =
            (command.get_bin_name().unwrap_or("noughts").to_owned(), command.render_long_help());
        let lines: Vec<_> =
            help.to_string().lines().map(|line| line.trim_end().to_owned()).collect();
        format!("\n{level} {name}\n\n```text\n{}\n```\n", lines.join("\n").trim_end())
    }

    #[test]
    fn the_commands_page_is_the_help() {
        let mut command = command();
        let mut page = String::from(
            "# Commands\n\n\
             <!-- Generated. To update this page, run: UPDATE_MANUAL=1 cargo test --lib commands_page -->\n\n\
             This page holds what `--help` prints for each command.\n",
        );
        page += &section_of(&mut command, "##");
        for name in names_in_order() {
            let subcommand = command.find_subcommand_mut(name).unwrap();
            page += &section_of(subcommand, "##");
            for action in subcommand.get_subcommands_mut().filter(|it| it.get_name() != "help") {
                page += &section_of(action, "###");
            }
        }

        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/reference/commands.md");
        if std::env::var_os("UPDATE_MANUAL").is_some() {
            std::fs::write(path, &page).unwrap();
        }
        let stored = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
        assert!(stored == page, "{path} is out of date. Its third line says how to update it");
    }
}
