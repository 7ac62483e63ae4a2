//! The `roomwalk` program.

fn main() -> std::process::ExitCode {
    roomwalk::main()
}
