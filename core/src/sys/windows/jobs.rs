//! Job objects. Each program runs in a job, which holds all that the program starts.
//!
//! The system kills a job's processes when its handle closes, so they end with us however we end.

use std::collections::{BTreeMap, HashMap};
use std::io;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle, RawHandle};
use std::ptr::{null, null_mut};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION,
    JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE, JOBOBJECT_EXTENDED_LIMIT_INFORMATION,
    JobObjectBasicProcessIdList, JobObjectExtendedLimitInformation, QueryInformationJobObject,
    SetInformationJobObject, TerminateJobObject,
};
use windows_sys::Win32::System::Threading::GetCurrentProcess;

use super::checked;
use super::processes::ProcessId;

/// How many processes of a job are listed. It is far above what a program may have.
const MAX_LISTED: usize = 1024;

/// The jobs, by their first processes.
fn jobs() -> MutexGuard<'static, BTreeMap<ProcessId, OwnedHandle>> {
    static JOBS: Mutex<BTreeMap<ProcessId, OwnedHandle>> = Mutex::new(BTreeMap::new());
    JOBS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Puts this process in a job, which each child then joins as it is made. Otherwise a child would
/// be left behind if we were killed before it had a job of its own.
pub(super) fn enclose_self() {
    static JOB: OnceLock<Option<OwnedHandle>> = OnceLock::new();
    // SAFETY: the call only returns a constant.
    JOB.get_or_init(|| new_job_with(unsafe { GetCurrentProcess() }).ok());
}

/// Puts a process that has not yet run into a new job.
pub(super) fn open(leader: ProcessId, process: RawHandle) -> io::Result<()> {
    let job = new_job_with(process)?;
    jobs().insert(leader, job);
    Ok(())
}

fn new_job_with(process: RawHandle) -> io::Result<OwnedHandle> {
    let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
    // Without the second flag, a crash would wait behind a dialog.
    limits.BasicLimitInformation.LimitFlags =
        JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
    let (class, size) = (JobObjectExtendedLimitInformation, size_of_val(&limits) as u32);
    // SAFETY: the new handle is ours alone, and `limits` has the type that `class` names.
    unsafe {
        let raw = CreateJobObjectW(null(), null());
        checked((!raw.is_null()).into())?;
        let job = OwnedHandle::from_raw_handle(raw);
        checked(SetInformationJobObject(raw, class, (&raw const limits).cast(), size))?;
        checked(AssignProcessToJobObject(raw, process))?;
        Ok(job)
    }
}

/// Kills a job's processes, and forgets the job.
pub(super) fn close(leader: ProcessId) {
    kill_group(leader);
    jobs().remove(&leader);
}

/// Kills a program and all that it has started.
pub fn kill_group(leader: ProcessId) {
    if let Some(job) = jobs().get(&leader) {
        // SAFETY: the handle is open.
        unsafe { TerminateJobObject(job.as_raw_handle(), 1) };
    }
}

/// Does nothing, since no process can leave its job.
pub fn kill(_: ProcessId) {}

fn members(job: &OwnedHandle) -> Vec<ProcessId> {
    #[repr(C)]
    struct List {
        assigned: u32,
        listed: u32,
        ids: [usize; MAX_LISTED],
    }
    let mut list = List { assigned: 0, listed: 0, ids: [0; MAX_LISTED] };
    let (class, size) = (JobObjectBasicProcessIdList, size_of::<List>() as u32);
    // SAFETY: `List` is the layout that `class` names. A list that is too short is filled as far as it goes.
    unsafe {
        QueryInformationJobObject(
            job.as_raw_handle(),
            class,
            (&raw mut list).cast(),
            size,
            null_mut(),
        )
    };
    list.ids.iter().take(list.listed as usize).map(|&id| id as ProcessId).collect()
}

/// Tells which processes belong to which program.
pub struct Families;

impl Families {
    /// Knows no program.
    pub const NONE: Families = Families;

    /// Takes note of a program that has just been started.
    pub fn add(&mut self, _: ProcessId) {}

    /// The processes of each program for which `is_watched` holds, by its first process.
    pub fn list(
        &mut self,
        is_watched: &dyn Fn(ProcessId) -> bool,
    ) -> HashMap<ProcessId, Vec<ProcessId>> {
        let jobs = jobs();
        let watched = jobs.iter().filter(|&(&leader, _)| is_watched(leader));
        watched.map(|(&leader, job)| (leader, members(job))).collect()
    }
}

/// Dropping this kills every child. A job leaves no orphans to collect.
pub struct Subreaper;

impl Subreaper {
    /// From now on, every child must be started as a `ProcessTree`.
    pub fn start() -> Subreaper {
        Subreaper
    }
}

impl Drop for Subreaper {
    fn drop(&mut self) {
        // Closing a job's handle kills its processes.
        jobs().clear();
    }
}
