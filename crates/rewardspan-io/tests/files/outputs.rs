use std::fs;
use std::io;
use std::path::Path;

use rewardspan_io::{Error, Outputs};

use crate::assert_refused;

fn put(outputs: &mut Outputs, path: &Path) -> Result<(), Error> {
    outputs.write(path, |file| file.write_all(b"new"))
}

fn names(folder: &Path) -> Vec<String> {
    let mut names: Vec<_> = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    names.sort();
    names
}

#[test]
fn a_full_disk_leaves_every_earlier_file_as_it_was() {
    let folder = tempfile::tempdir().unwrap();
    let old = folder.path().join("old");
    fs::write(&old, "old").unwrap();
    let mut outputs = Outputs::new([""; 0]);
    put(&mut outputs, &old).unwrap();
    let error = outputs
        .write(&folder.path().join("a/b/c"), |_| {
            Err(io::ErrorKind::StorageFull.into())
        })
        .unwrap_err();
    drop(outputs);
    assert!(!error.is_bad_input());
    assert_eq!(names(folder.path()), ["old"]);
    assert_eq!(fs::read(old).unwrap(), b"old");
}

#[test]
fn a_failed_commit_puts_back_the_files_that_it_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let paths = ["old", "fresh", "blocked"].map(|name| folder.path().join(name));
    fs::write(&paths[0], "old").unwrap();
    let mut outputs = Outputs::new([""; 0]);
    paths
        .iter()
        .for_each(|path| put(&mut outputs, path).unwrap());
    fs::create_dir(&paths[2]).unwrap();
    assert!(outputs.commit().is_err());
    assert_eq!(names(folder.path()), ["blocked", "old"]);
    assert_eq!(fs::read(&paths[0]).unwrap(), b"old");
}

#[test]
fn no_output_replaces_an_input_or_another_output() {
    let folder = tempfile::tempdir().unwrap();
    let [input, link, other] = ["in.csv", "link.csv", "other"].map(|name| folder.path().join(name));
    fs::write(&input, "old").unwrap();
    fs::hard_link(&input, &link).unwrap();
    let mut outputs = Outputs::new([&input]);
    assert_refused(put(&mut outputs, &link), &["is an input"]);
    assert_refused(
        put(&mut outputs, &folder.path().join("absent/../in.csv")),
        &["is an input"],
    );
    put(&mut outputs, &other).unwrap();
    assert_refused(put(&mut outputs, &other), &["two outputs"]);
    assert_refused(put(&mut outputs, folder.path()), &["is a folder"]);
    assert_refused(
        outputs.csv(&folder.path().join("t.xlsx"), &["x"], |_| Ok(())),
        &[".csv"],
    );
}

#[cfg(unix)]
#[test]
fn a_new_file_has_ordinary_permissions_and_a_private_one_stays_private() {
    use std::os::unix::fs::PermissionsExt;

    let folder = tempfile::tempdir().unwrap();
    let [plain, fresh, private, link] =
        ["plain", "fresh", "private", "link"].map(|name| folder.path().join(name));
    fs::write(&plain, "").unwrap();
    fs::write(&private, "").unwrap();
    fs::set_permissions(&private, fs::Permissions::from_mode(0o600)).unwrap();
    std::os::unix::fs::symlink(&private, &link).unwrap();
    let mut outputs = Outputs::new([""; 0]);
    put(&mut outputs, &fresh).unwrap();
    put(&mut outputs, &link).unwrap();
    outputs.commit().unwrap();
    let mode = |path: &Path| path.metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!((mode(&fresh), mode(&private)), (mode(&plain), 0o600));
    assert_eq!(fs::read(private).unwrap(), b"new");
}

#[test]
fn nothing_has_a_name_before_the_commit() {
    let folder = tempfile::tempdir().unwrap();
    let mut outputs = Outputs::new([""; 0]);
    for name in ["a", "new/b"] {
        put(&mut outputs, &folder.path().join(name)).unwrap();
    }
    // Windows shows such a file until it is closed, and removes it however the run ends.
    assert!(cfg!(windows) || names(folder.path()).is_empty());
    outputs.commit().unwrap();
    assert_eq!(names(folder.path()), ["a", "new"]);
}

#[test]
fn a_stale_file_goes_with_the_commit_unless_it_is_an_input() {
    let folder = tempfile::tempdir().unwrap();
    let paths = ["input", "stale", "written"].map(|name| folder.path().join(name));
    paths
        .iter()
        .for_each(|path| fs::write(path, "old").unwrap());
    let mut outputs = Outputs::new([&paths[0]]);
    paths.iter().for_each(|path| outputs.remove(path));
    put(&mut outputs, &paths[2]).unwrap();
    assert!(paths[1].exists());
    outputs.commit().unwrap();
    assert_eq!(names(folder.path()), ["input", "written"]);
}

#[cfg(unix)]
#[test]
fn a_link_is_followed_even_to_a_file_that_does_not_exist_yet() {
    use std::os::unix::fs::symlink;

    let folder = tempfile::tempdir().unwrap();
    let [link, circle] = ["link", "circle"].map(|name| folder.path().join(name));
    symlink("results/latest", &link).unwrap();
    symlink("circle", &circle).unwrap();
    let mut outputs = Outputs::new([""; 0]);
    put(&mut outputs, &link).unwrap();
    assert_refused(put(&mut outputs, &circle), &["circle. Name a file"]);
    outputs.commit().unwrap();
    assert!(link.is_symlink());
    assert_eq!(
        fs::read(folder.path().join("results/latest")).unwrap(),
        b"new"
    );
}

#[cfg(unix)]
#[test]
fn runs_that_share_a_folder_never_leave_a_mixed_set() {
    let folder = tempfile::tempdir().unwrap();
    for round in 0..20 {
        let paths = Vec::from_iter((0..8).map(|i| folder.path().join(format!("{round}/{i}"))));
        let ready = std::sync::Barrier::new(2);
        let run = |mark: u8| {
            let mut outputs = Outputs::new([""; 0]);
            for path in &paths {
                outputs.write(path, |file| file.write_all(&[mark])).unwrap();
            }
            ready.wait();
            outputs.commit().unwrap();
        };
        std::thread::scope(|scope| {
            scope.spawn(|| run(1));
            run(2);
        });
        let marks = Vec::from_iter(paths.iter().map(|path| fs::read(path).unwrap()));
        assert!(marks.iter().all(|mark| *mark == marks[0]), "{marks:?}");
    }
}
