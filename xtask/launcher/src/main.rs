//! What `cargo xtask` runs. A Cargo alias cannot choose a build by its arguments, so this does.
//!
//! The reproduction is a newcomer's first command, and nearly all of its time is compiling. It does
//! without the readers, and has the profile of `cargo test`, which then reuses what it compiled. The
//! other tasks are timed or long, and so are built for release.

use std::process::{Command, ExitCode};
use std::{env, io};

fn main() -> io::Result<ExitCode> {
    let arguments = Vec::from_iter(env::args_os().skip(1));
    let build = match arguments.first() {
        Some(task) if task == "reproduce" => "--no-default-features",
        _ => "--release",
    };
    let status = Command::new(env!("CARGO"))
        .args(["run", "--package", "xtask", build, "--"])
        .args(arguments)
        .status()?;
    let code = status.code().and_then(|code| u8::try_from(code).ok());
    Ok(code.map_or(ExitCode::FAILURE, ExitCode::from))
}
