//! Follows each page as a reader would, in a copy of the repository's examples.
//!
//! In a `console` block, `$` marks a command. The lines beneath are what it prints, with `…` for
//! any text; without them it must succeed. A `diff` block edits the file that its first line names.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use itertools::Itertools;
use tempfile::TempDir;

use super::{Page, ROOT, files_in, read};

struct Reader {
    _copy: TempDir,
    folder: PathBuf,
}

impl Reader {
    fn new() -> Self {
        let copy = tempfile::tempdir().unwrap();
        for file in ["examples", "sessions"].map(|it| files_in(&Path::new(ROOT).join(it))).concat()
        {
            let to = copy.path().join(file.strip_prefix(ROOT).unwrap());
            fs::create_dir_all(to.parent().unwrap()).unwrap();
            fs::copy(file, to).unwrap();
        }
        Self { folder: copy.path().to_owned(), _copy: copy }
    }

    /// Returns how many commands there were.
    fn follow(page: &Page) -> usize {
        let (mut reader, mut count) = (Self::new(), 0);
        for (language, text) in page.blocks() {
            if language == "diff" {
                reader.edit(&text);
            } else if language == "console" {
                for step in format!("\n{text}").split("\n$ ").skip(1) {
                    let (line, shown) = step.split_once('\n').unwrap_or((step, ""));
                    let (code, printed) = reader.run(line);
                    let is_as_shown = match shown.trim_end() {
                        "" => code == Some(0),
                        shown => matches!(code, Some(0 | 1)) && fits(shown, printed.trim_end()),
                    };
                    assert!(is_as_shown, "{}: {line}\n{code:?}\n{printed}", page.path.display());
                    count += 1;
                }
            }
        }
        count
    }

    /// The exit code, and both streams as a terminal shows them.
    fn run(&mut self, line: &str) -> (Option<i32>, String) {
        let words = shell_words::split(line).unwrap();
        let (words, file) = match &words[..] {
            [cd, folder] if cd == "cd" => {
                self.folder.push(folder);
                return (self.folder.is_dir().then_some(0), String::new());
            }
            [words @ .., arrow, file] if arrow == ">" => (words, Some(self.folder.join(file))),
            words => (words, None),
        };
        let (mut pipe, writer) = io::pipe().unwrap();
        let out: Stdio = match file {
            Some(file) => fs::File::create(file).unwrap().into(),
            None => writer.try_clone().unwrap().into(),
        };
        let mut child = Command::new(&words[0])
            .args(&words[1..])
            .current_dir(&self.folder)
            .env("PATH", search_path())
            // Python would not notice an edit within the second.
            .env("PYTHONDONTWRITEBYTECODE", "1")
            .stdout(out)
            .stderr(writer)
            .spawn()
            .unwrap();
        let mut printed = String::new();
        pipe.read_to_string(&mut printed).unwrap();
        (child.wait().unwrap().code(), printed)
    }

    fn edit(&self, diff: &str) {
        let (heading, lines) = diff.split_once('\n').unwrap();
        let path = self.folder.join(heading.strip_prefix("--- ").unwrap());
        let [old, new] = ['-', '+'].map(|sign| {
            lines.split_inclusive('\n').filter_map(|it| it.strip_prefix([sign, ' '])).join("")
        });
        let text = fs::read_to_string(&path).unwrap();
        assert_eq!(text.matches(&old).count(), 1, "{diff}");
        fs::write(path, text.replace(&old, &new)).unwrap();
    }
}

fn search_path() -> std::ffi::OsString {
    let programs = [Some(env!("CARGO_BIN_EXE_mealybug").into()), env::var_os("MEALYBUG_PYTHON")];
    let own = programs.into_iter().flatten().map(|it| Path::new(&it).parent().unwrap().to_owned());
    env::join_paths(own.chain(env::split_paths(&env::var_os("PATH").unwrap()))).unwrap()
}

fn fits(shown: &str, printed: &str) -> bool {
    let Some((start, shown)) = shown.split_once('…') else { return shown == printed };
    let Some(rest) = printed.strip_prefix(start) else { return false };
    (0..=rest.len()).filter_map(|at| rest.get(at..)).any(|rest| fits(shown, rest))
}

fn follow_pages(with_python: bool) {
    let needs_python = |page: &Page| page.blocks().iter().any(|it| it.1.contains("python3"));
    let pages = Page::all().into_iter().filter(|page| needs_python(page) == with_python);
    assert!(pages.map(|page| Reader::follow(&page)).sum::<usize>() > 10);
}

#[test]
fn each_command_prints_what_is_shown() {
    follow_pages(false);
}

#[test]
#[ignore = "needs Python with pytest and Selenium, redis-server, Chromium and chromedriver"]
fn the_tutorials_on_real_systems_go_as_they_say() {
    follow_pages(true);
}

#[test]
fn the_commands_that_build_are_run_by_the_checks() {
    let scripts = read(".ci/run") + &read(".ci/install");
    for page in Page::all() {
        for (_, text) in page.blocks().iter().filter(|(language, _)| language == "sh") {
            for line in text.lines() {
                let command = line.split('#').next().unwrap().trim();
                let ends_a_line = |it: &str| it.trim_end_matches(')').ends_with(command);
                assert!(scripts.lines().any(ends_a_line), "{}: {line}", page.path.display());
            }
        }
    }
}

#[test]
#[ignore = "needs bash and zsh"]
fn shells_take_the_completions() {
    let mut reader = Reader::new();
    reader.run("mealybug completions bash > script");
    let ask = "COMP_WORDS=(mealybug reduce --keep co); COMP_CWORD=3; _mealybug mealybug co --keep";
    let answer = reader.run(&format!("bash -c '. ./script; {ask}; echo ${{COMPREPLY[@]}}'"));
    assert_eq!(answer, (Some(0), "complete coverage\n".to_owned()));

    reader.run("mealybug completions zsh > script");
    assert_eq!(reader.run("zsh -n script"), (Some(0), String::new()));
    // The command is the first word.
    assert!(fs::read_to_string(reader.folder.join("script")).unwrap().contains("case $line[1] in"));
}
