//! Work that would freeze the editor, done on a thread of Node's pool.

use std::panic::{AssertUnwindSafe, catch_unwind};

use napi::bindgen_prelude::{AsyncTask, ToNapiValue, TypeName};
use napi::{Env, Result, Task};

use crate::thrown;

pub struct Job<T>(Option<Box<dyn FnOnce() -> Result<T> + Send>>);

/// A promise of what `work` returns.
pub(crate) fn promise<T>(work: impl FnOnce() -> Result<T> + Send + 'static) -> AsyncTask<Job<T>>
where
    T: ToNapiValue + TypeName + Send + 'static,
{
    AsyncTask::new(Job(Some(Box::new(work))))
}

impl<T: ToNapiValue + TypeName + Send + 'static> Task for Job<T> {
    type Output = T;
    type JsValue = T;

    fn compute(&mut self) -> Result<T> {
        let work = self.0.take().ok_or_else(|| thrown("a job ran twice"))?;
        catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(thrown("a background job panicked")))
    }

    fn resolve(&mut self, _: Env, output: T) -> Result<T> {
        Ok(output)
    }
}
