//! Sizes past which input is refused. Each is far above what Spark writes.

pub const LINE_BYTES: usize = 256 << 20;
/// Operators from a plan's root to its deepest leaf.
pub const PLAN_DEPTH: u32 = 10_000;
/// Archives and compressions around one log.
pub const WRAPPINGS: usize = 6;
pub const DECOMPRESSED_BYTES: u64 = 1 << 40;
/// Event logs shrink 10 to 50 times. The limit applies past [`EXPANSION_FREE_BYTES`].
pub const EXPANSION: u64 = 1000;
pub const EXPANSION_FREE_BYTES: u64 = 512 << 20;
/// One block of Spark's lz4 or snappy framing. Spark's default is 32 KiB.
pub const BLOCK_BYTES: usize = 256 << 20;
pub const BROKEN_LINES: u64 = 1_000_000;
pub const FILES: usize = 1_000_000;
/// A script, properties file or manifest for `lint`.
pub const SETTINGS_BYTES: u64 = 256 << 10;
/// One command, quotation or array of a script.
pub const STATEMENT_LINES: usize = 500;
