//! Which events are logged, and in what form.

use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;

use crate::model::TextError;
use crate::server::log::subscriber::LogFormat;

#[derive(clap::Args)]
pub struct LogArgs {
    /// The log level: off, error, warn, info, debug or trace
    ///
    /// Add TARGET=LEVEL to set the level for one part of the daemon, as in info,noughts::game=off.
    #[arg(long, env = "NOUGHTS_LOG", value_name = "FILTER", default_value = "info", value_parser = filter)]
    pub log: Targets,
    /// The format of the log, which goes to standard error
    #[arg(
        long,
        env = "NOUGHTS_LOG_FORMAT",
        value_enum,
        default_value = "text",
        value_name = "FORMAT",
        ignore_case = true
    )]
    pub log_format: LogFormat,
}

fn filter(text: &str) -> Result<Targets, TextError> {
    let directives: Vec<&str> =
        text.split(',').map(str::trim).filter(|part| !part.is_empty()).collect();
    // Any other word would be taken for a target, and a slip such as `wran` would silence the log.
    let is_known = |part: &&str| {
        part.contains('=') || part.starts_with("noughts") || part.parse::<LevelFilter>().is_ok()
    };
    let advice = || TextError::new("use off, error, warn, info, debug, trace or TARGET=LEVEL");
    if !directives.iter().all(is_known) {
        return Err(advice());
    }
    directives.join(",").parse().map_err(|_| advice())
}
