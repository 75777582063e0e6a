# Writes src/rust/vendor.tar.xz, with every crate that the build needs. It also credits their
# authors in the file inst/AUTHORS.

cargo <- function(...) {
  output <- system2("cargo", c(..., "--quiet", "--locked", "--manifest-path=src/rust/Cargo.toml"),
                    stdout = TRUE)
  stopifnot(is.null(attr(output, "status")))
  output
}

systems <- c("unknown-linux-gnu", "unknown-linux-musl", "apple-darwin", "unknown-freebsd")
targets <- paste0("--target=", outer(c("x86_64", "aarch64"), systems, paste, sep = "-"))
tree <- cargo("tree", "--package=rewardspan-r", "--edges=normal,build", "--prefix=none", targets)
needed <- sub("^(\\S+) v(\\S+).*", "\\1-\\2", tree)

folder <- file.path(tempdir(), "vendor")
invisible(cargo("vendor", "--versioned-dirs", shQuote(folder)))

# Cargo reads the manifest of each crate in the lock file, even of one that it will not compile.
for (crate in list.files(folder)) {
  path <- function(...) file.path(folder, crate, ...)
  spare <- if (crate %in% needed) {
    c("benches", "test_data", "tests", ".github", "Cargo.lock", "Cargo.toml.orig")
  } else {
    setdiff(list.files(path(), all.files = TRUE, no.. = TRUE), "Cargo.toml")
  }
  checksum <- jsonlite::read_json(path(".cargo-checksum.json"))$package
  unlink(path(spare), recursive = TRUE)
  if (!crate %in% needed) {
    dir.create(path("src"))
    file.create(path("src", "lib.rs"))
  }
  writeLines(sprintf('{"files": {}, "package": "%s"}', checksum), path(".cargo-checksum.json"))
}

crates <- jsonlite::parse_json(cargo("metadata", "--format-version=1"))$packages
is_vendored <- function(crate) {
  !is.null(crate$source) && paste0(crate$name, "-", crate$version) %in% needed
}
credit <- function(crate) {
  authors <- sub("\\s*<.*>", "", unlist(crate$authors))
  authors <- if (length(authors) > 0) toString(authors) else paste("the authors of", crate$name)
  c("", paste(crate$name, crate$version), paste("  Authors:", authors),
    sprintf("  Licence: %s", c(crate$license, crate$license_file)[1]),
    sprintf("  Source: %s", crate$repository))
}
dir.create("inst", showWarnings = FALSE)
writeLines(c("The Rust crates in src/rust/vendor.tar.xz, which also holds their licences.",
             unlist(lapply(Filter(is_vendored, crates), credit))),
           "inst/AUTHORS", useBytes = TRUE)

archive <- file.path(tempdir(), "vendor.tar.xz")
stopifnot(
  system2("tar", c("-cJf", shQuote(archive), "-C", shQuote(tempdir()), "vendor")) == 0,
  file.copy(archive, "src/rust")
)
