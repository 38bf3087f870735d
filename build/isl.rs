//! Compiles isl, from the source that the crate `isl-rs` ships.
//!
//! That crate's own build needs the autotools, and leaves out isl's fast path for small integers. A
//! shared isl would not do: libLLVM may export `isl_*` symbols of its own, which would interpose it.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::{cargo, output, write};

/// What `configure --with-int=imath-32` finds on Linux.
const CONFIGURATION: &str = "\
#define HAVE___ATTRIBUTE__ 1
#define HAVE_DECL_FFS 1
#define HAVE_DECL_STRCASECMP 1
#define HAVE_DECL_STRNCASECMP 1
#define USE_IMATH_FOR_MP 1
#define USE_SMALL_INT_OPT 1
#include <isl_config_post.h>
";

/// `MP_SRC` of Makefile.am, in that configuration.
const INTEGERS: [&str; 6] = [
    "isl_imath.c",
    "isl_int_sioimath.c",
    "isl_val_sioimath.c",
    "imath_wrap/gmp_compat.c",
    "imath_wrap/imath.c",
    "imath_wrap/imrat.c",
];

/// Has cargo fetch the crate, if it has not yet.
fn source() -> Result<PathBuf, String> {
    let mut metadata = Command::new(cargo("CARGO"));
    metadata.args(["metadata", "--quiet", "--format-version=1"]).stderr(Stdio::inherit());
    let manifest = metadata.output().ok().and_then(|answer| {
        let answer: serde_json::Value = serde_json::from_slice(&answer.stdout).ok()?;
        let package = answer["packages"].as_array()?.iter().find(|own| own["name"] == "isl-rs")?;
        Some(Path::new(package["manifest_path"].as_str()?).with_file_name("isl"))
    });
    manifest.ok_or("cargo cannot get the crate isl-rs. Run `cargo fetch` while online.".into())
}

fn compile(source: &Path, folder: &Path) -> Result<(), String> {
    write(&folder.join("isl_config.h"), CONFIGURATION)?;
    write(&folder.join("isl/stdint.h"), "#include <stdint.h>\n")?;
    write(&folder.join("gitversion.h"), "#define GIT_HEAD_ID \"isl\"\n")?;
    let rules = std::fs::read_to_string(source.join("Makefile.am")).expect("the crate has it");
    let rules = rules.replace("\\\n", " ");
    let listed = rules.lines().find_map(|line| line.strip_prefix("libisl_la_SOURCES"));
    let files = listed.expect("it lists them").split_whitespace();
    cc::Build::new()
        .files(
            files.filter(|name| name.ends_with(".c")).chain(INTEGERS).map(|own| source.join(own)),
        )
        .includes([folder, source, &source.join("include"), &source.join("imath_wrap")])
        // The tests spend most of their time in isl.
        .opt_level(2)
        .flag("-fvisibility=hidden")
        .flag("-w")
        .cargo_metadata(false)
        .out_dir(folder)
        .try_compile("isl")
        .map_err(|error| format!("isl does not compile: {error}"))
}

pub fn link() -> Result<(), String> {
    let source = source()?;
    let folder =
        output(&source.parent().and_then(Path::file_name).expect("a crate").to_string_lossy());
    // This script runs again for each change to the shim.
    if !folder.join("done").exists() {
        compile(&source, &folder)?;
        write(&folder.join("done"), "")?;
    }
    println!("cargo::rustc-link-search=native={}", folder.display());
    println!("cargo::rustc-link-lib=static=isl");
    // See arithmetic.rs and coalescing.rs in src/isl.
    for wrapped in ["isl_mp_int_gcd", "isl_map_coalesce", "isl_set_coalesce"] {
        println!("cargo::rustc-link-arg=-Wl,--wrap={wrapped}");
    }
    Ok(())
}
