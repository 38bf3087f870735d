//! Logs for whoever debugs Ferrite, filtered by `FERRITE_LOG`. Users get remarks instead.

use tracing_subscriber::EnvFilter;

const VARIABLE: &str = "FERRITE_LOG";

pub fn start() {
    if std::env::var_os(VARIABLE).is_some() {
        let logger = tracing_subscriber::fmt()
            .with_env_filter(EnvFilter::from_env(VARIABLE))
            .with_timer(tracing_subscriber::fmt::time::uptime())
            .with_writer(std::io::stderr);
        // A host may load the plugin once for each module, and the first logger stays.
        let _ = logger.try_init();
    }
}
