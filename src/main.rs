//! The `grundy` command.

/// Quicker than the system's for small objects, and it puts large tables on huge pages.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    grundy::cli::main()
}
