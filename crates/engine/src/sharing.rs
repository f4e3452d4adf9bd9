//! Whether a result is to be anonymous.

use serde::Serialize;
use serde::de::DeserializeOwned;
use sparkwhy_anonymize::Anonymizer;
use sparkwhy_model::Run;

#[derive(Clone, Copy, PartialEq)]
pub enum Sharing {
    AsRecorded,
    Anonymous,
}

impl Sharing {
    pub(crate) fn anonymizer(self) -> Option<Anonymizer> {
        (self == Self::Anonymous).then(Anonymizer::default)
    }

    pub(crate) fn of<T: Serialize + DeserializeOwned>(
        self,
        mut run: Run,
        result: impl FnOnce(&Run) -> T,
    ) -> T {
        let Some(mut anonymizer) = self.anonymizer() else { return result(&run) };
        anonymizer.prepare(&mut run);
        anonymizer.apply(&result(&run))
    }
}
