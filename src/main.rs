//! The `git-scars` command.

/// Indexing takes a sixth less time with it than with the system's.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    git_scars::cli_main()
}
