//! The `grundy` command.

fn main() -> std::process::ExitCode {
    grundy::cli::main()
}
