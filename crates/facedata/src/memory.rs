//! Whether this process can have so much memory, asked before the work that needs it.

use sysinfo::{MemoryRefreshKind, ProcessRefreshKind, ProcessesToUpdate, System};

/// Less than this is not worth the time of asking.
const ALWAYS_THERE: u64 = 64 << 20;

/// More memory is needed than there is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "would need about {} MiB of memory, past the limit of {} MiB that is free for it",
    needed >> 20,
    available >> 20
)]
pub struct Shortage {
    /// The bytes that were asked for.
    pub needed: u64,
    /// The bytes that could be had.
    pub available: u64,
}

/// Refuses unless `needed` more bytes fit the machine's free memory, the limit of a container or
/// a cluster's job, and the process's address space.
pub fn check(needed: u64) -> Result<(), Shortage> {
    if needed <= ALWAYS_THERE {
        return Ok(());
    }
    let mut available = free_memory().unwrap_or(u64::MAX).min(needed);
    while available > ALWAYS_THERE && !can_reserve(available) {
        available -= available / 16;
    }
    if available == needed {
        Ok(())
    } else {
        Err(Shortage { needed, available })
    }
}

fn free_memory() -> Option<u64> {
    let (mut system, this_process) = (System::new().ok()?, sysinfo::get_current_pid().ok()?);
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    let only_this = ProcessesToUpdate::Some(&[this_process]);
    system.refresh_processes_specifics(only_this, false, ProcessRefreshKind::nothing());
    // A group's cached files count as used but give way, so only its resident memory is taken off.
    let group = system
        .process(this_process)
        .and_then(|process| process.cgroup_limits());
    let in_group = group.map_or(u64::MAX, |group| {
        group.total_memory.saturating_sub(group.rss)
    });
    Some(system.available_memory())
        .filter(|&free| free > 0)
        .map(|free| free.min(in_group))
}

/// Reserving touches no page, so it costs nothing.
fn can_reserve(bytes: u64) -> bool {
    let mut room = Vec::<u8>::new();
    let reserved = usize::try_from(bytes).is_ok_and(|bytes| room.try_reserve_exact(bytes).is_ok());
    std::hint::black_box(&room);
    reserved
}
