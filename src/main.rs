//! The `git-scars` command.

fn main() -> std::process::ExitCode {
    git_scars::cli_main()
}
