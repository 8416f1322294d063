//! Runs the built command as its users do.

mod calls;
mod devices;
mod diagnostics;
mod files;

use spvgate_tests::case;
use std::io::Write;
use std::process::{Command, Stdio};

struct Run {
    status: i32,
    stdout: String,
    stderr: String,
}

/// Runs the command in a fresh folder that holds the files. The one named `-` is standard input.
fn run(arguments: &str, files: &[(&str, &[u8])]) -> Run {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files.iter().filter(|(name, _)| *name != "-") {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }
    let mut command = Command::new(env!("CARGO_BIN_EXE_spvgate"));
    command.args(arguments.split_whitespace()).current_dir(&folder).env_remove("CLICOLOR_FORCE");
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let input = files.iter().find(|(name, _)| *name == "-").map_or(&[][..], |(_, bytes)| bytes);
    child.stdin.take().unwrap().write_all(input).unwrap();
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run { status: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
}

impl Run {
    fn records(&self) -> Vec<serde_json::Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    #[track_caller]
    fn is_silent_success(&self) {
        assert_eq!((self.status, &*self.stdout, &*self.stderr), (0, "", ""));
    }

    #[track_caller]
    fn fails_with(&self, status: i32, message: &str) {
        assert!(self.status == status && self.stderr.contains(message), "status {}: {}", self.status, self.stderr);
    }
}

/// The module of a rule case's header words and lines.
fn words(text: &str) -> Vec<u32> {
    case::parse("", &format!("=== valid {text}")).unwrap()[0].twins().unwrap().remove(0).module.words
}

fn bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn module(text: &str) -> Vec<u8> {
    bytes(&words(text))
}

const VALID: &str = "1.3\n%x = OpFAdd %f32 %f32_1 %f32_1";
const INVALID: &str = "1.3\nOpName %x \"total\"\n%x = OpFAdd %f32 %f32_1 %u32_1";
