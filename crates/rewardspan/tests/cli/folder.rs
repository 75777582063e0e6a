//! An empty folder in which to run the binary.

use std::collections::HashSet;
use std::fs;
use std::path::PathBuf;
use std::sync::LazyLock;

use assert_cmd::Command;
use serde_json::Value;
use tempfile::TempDir;

/// A command line is split at spaces. `../fixtures/NAME` names a committed fixture, and
/// `../shared/NAME` a file in the folder beside the checkout.
pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        let checkout = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../..");
        match name.strip_prefix("../") {
            Some(fixture) if fixture.starts_with("fixtures/") => checkout.join(fixture),
            Some(_) => checkout.join(name),
            None => self.0.path().join(name),
        }
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        fs::write(self.path(name), contents).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|cause| panic!("{name}: {cause}"))
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_rewardspan"));
        command.current_dir(&self.0).env_remove("CLICOLOR_FORCE");
        for word in line.split_whitespace() {
            if word.starts_with("../") {
                command.arg(self.path(word));
            } else {
                command.arg(word);
            }
        }
        command
    }

    /// The standard output of a command that must succeed.
    pub fn run(&self, line: &str) -> String {
        let run = self.command(line).assert().success();
        let printed = String::from_utf8(run.get_output().stdout.clone()).unwrap();
        assert_flags_exist(&printed);
        printed
    }

    /// The same on one line, with single spaces.
    pub fn prose(&self, line: &str) -> String {
        Vec::from_iter(self.run(line).split_whitespace()).join(" ")
    }

    /// The result of a command that must succeed, under `--json`.
    pub fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.run(&format!("{line} --json"))).unwrap()
    }

    /// Checks that a command exits with 2, prints no result, and says each of `causes`.
    #[track_caller]
    pub fn refuses(&self, line: &str, causes: &[&str]) {
        let run = self.command(line).assert().code(2).stdout("");
        let message = String::from_utf8_lossy(&run.get_output().stderr);
        assert_flags_exist(&message);
        for cause in causes {
            assert!(message.contains(cause), "no {cause:?} in: {message}");
        }
    }
}

/// Checks that each option that a remedy names in `text` is one that some command takes.
#[track_caller]
fn assert_flags_exist(text: &str) {
    static FLAGS: LazyLock<HashSet<String>> = LazyLock::new(|| {
        let listed = Folder::new().command("completions bash").output().unwrap();
        let listed = String::from_utf8(listed.stdout).unwrap();
        listed.split([' ', '"']).map(str::to_owned).collect()
    });
    let remedies = text.split('`').filter(|part| part.starts_with("--"));
    for word in remedies.flat_map(str::split_whitespace) {
        let is_flag =
            (word.strip_prefix("--")).is_some_and(|name| name.starts_with(char::is_lowercase));
        assert!(!is_flag || FLAGS.contains(word), "no {word}, in: {text}");
    }
}

pub fn csv(header: &str, rows: impl IntoIterator<Item: std::fmt::Display>) -> String {
    let rows = rows.into_iter().map(|row| format!("{row}\n"));
    format!("{header}\n{}", String::from_iter(rows))
}

#[track_caller]
pub fn near(found: &Value, expected: f64, tolerance: f64) {
    let is_near = found
        .as_f64()
        .is_some_and(|found| (found - expected).abs() <= tolerance);
    assert!(is_near, "found {found}, expected {expected}");
}
