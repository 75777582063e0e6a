//! What every command shares: exit codes, failed writes and completions.

use std::process::{Command, Output, Stdio};

use crate::Folder;

fn print_completions_to(stdout: impl Into<Stdio>) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_rewardspan"));
    command.args(["completions", "bash"]).stdout(stdout);
    command.output().unwrap()
}

#[test]
fn a_mistyped_command_is_refused_with_a_suggestion() {
    Folder::new().refuses("completion bash", &["'completions'"]);
}

#[test]
fn help_in_a_pipe_has_examples_and_no_colour() {
    let help = Folder::new().run("--help");
    assert!(help.contains("Examples:") && !help.contains('\x1b'));
}

#[test]
fn completions_know_the_flags() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        let script = Folder::new().run(&format!("completions {shell}"));
        assert!(script.contains("verbose"), "{shell}");
    }
}

#[test]
fn a_closed_pipe_ends_the_command_quietly() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = print_completions_to(writer);
    assert_eq!((output.status.code(), output.stderr), (Some(0), vec![]));
}

#[test]
fn two_files_cannot_both_go_to_standard_output() {
    let folder = Folder::new();
    folder
        .command("generate trial --wide --out - --spec -")
        .assert()
        .code(2);
}

#[cfg(target_os = "linux")]
#[test]
fn no_summary_follows_a_table_on_standard_output_under_another_name() {
    let folder = Folder::new();
    assert_eq!(
        folder.run("generate toy --out /dev/stdout"),
        folder.run("generate toy")
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error_and_not_a_panic() {
    let full = std::fs::File::options().write(true).open("/dev/full");
    let output = print_completions_to(full.unwrap());
    assert_eq!(output.status.code(), Some(1));
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(message.starts_with("error: cannot write to standard output"));
}

/// Runs `script` in a shell, with the binary as `$0`, and returns its exit code.
#[cfg(target_os = "linux")]
fn in_shell(folder: &Folder, script: &str) -> Option<i32> {
    let mut shell = Command::new("sh");
    shell.args(["-c", script, env!("CARGO_BIN_EXE_rewardspan")]);
    let output = shell.current_dir(folder.path("")).output().unwrap();
    output.status.code()
}

#[cfg(target_os = "linux")]
#[test]
fn a_file_that_the_shell_has_opened_is_added_to_and_not_replaced() {
    let folder = Folder::new();
    for output in [
        "/dev/stdout >>log",
        "/dev/stderr 2>>log",
        "/dev/fd/3 3>>log",
    ] {
        folder.write("log", "earlier\n");
        let code = in_shell(&folder, &format!("$0 generate toy --out {output}"));
        assert_eq!(code, Some(0));
        assert_eq!(
            folder.read("log"),
            format!("earlier\n{}", folder.run("generate toy"))
        );
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_run_that_cannot_print_replaces_no_file() {
    let folder = Folder::new();
    folder.write("toy.csv", "earlier");
    let code = in_shell(&folder, "$0 generate toy --out toy.csv >/dev/full");
    assert_eq!(
        (code, folder.read("toy.csv").as_str()),
        (Some(1), "earlier")
    );
}

#[test]
fn a_closed_pipe_does_not_cost_the_files() {
    let (folder, (reader, writer)) = (Folder::new(), std::io::pipe().unwrap());
    drop(reader);
    let mut command = Command::new(env!("CARGO_BIN_EXE_rewardspan"));
    command
        .args(["generate", "toy", "--out"])
        .arg(folder.path("toy.csv"));
    assert!(command.stdout(writer).status().unwrap().success());
    assert_eq!(folder.read("toy.csv"), folder.run("generate toy"));
}

#[test]
fn an_earlier_fit_s_tables_do_not_stay_beside_new_ones() {
    let folder = Folder::new();
    folder.run("generate trial --out trial.csv");
    let fit = "fit trial.csv --rewards relief,functioning --tables .";
    folder.write("values.csv", "the user's own");
    folder.run(fit);
    assert_eq!(folder.read("values.csv"), "the user's own");
    folder.run(&format!("{fit} --values"));
    folder.run(fit);
    assert!(!folder.path("values.csv").exists());
}
