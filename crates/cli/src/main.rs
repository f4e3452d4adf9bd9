use std::process::ExitCode;

/// Events are allocated on one core and freed on another, which the system allocator does slowly.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    sparkwhy::main(std::env::args_os()).into()
}
