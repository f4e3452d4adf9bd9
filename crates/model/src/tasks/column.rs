/// Integers stored as differences from the first, in as few bytes as the largest needs. Most
/// task metrics never change within a stage and so cost nothing.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Column {
    first: i64,
    differences: Option<Box<Differences>>,
}

#[derive(Debug, Clone, PartialEq)]
enum Differences {
    Short(Vec<i16>),
    Medium(Vec<i32>),
    Long(Vec<i64>),
}

impl Column {
    pub fn new(first: i64) -> Self {
        Self { first, differences: None }
    }

    /// `rows` is the number of values already in the column.
    #[inline]
    pub fn push(&mut self, rows: usize, value: i64) {
        let difference = value.wrapping_sub(self.first);
        match self.differences.as_deref_mut() {
            None if difference == 0 => {}
            Some(Differences::Short(values)) if i16::try_from(difference).is_ok() => {
                values.push(difference as i16)
            }
            Some(Differences::Medium(values)) if i32::try_from(difference).is_ok() => {
                values.push(difference as i32)
            }
            Some(Differences::Long(values)) => values.push(difference),
            _ => self.widen_and_push(rows, value),
        }
    }

    #[cold]
    fn widen_and_push(&mut self, rows: usize, value: i64) {
        self.differences = Some(Box::new(match self.differences.as_deref() {
            None => Differences::Short(vec![0; rows]),
            Some(Differences::Short(values)) => {
                Differences::Medium(values.iter().map(|v| i32::from(*v)).collect())
            }
            Some(_) => Differences::Long(
                (0..rows).map(|row| self.get(row).wrapping_sub(self.first)).collect(),
            ),
        }));
        self.push(rows, value);
    }

    #[inline]
    pub fn get(&self, row: usize) -> i64 {
        self.first.wrapping_add(match self.differences.as_deref() {
            None => 0,
            Some(Differences::Short(values)) => values[row].into(),
            Some(Differences::Medium(values)) => values[row].into(),
            Some(Differences::Long(values)) => values[row],
        })
    }

    /// Frees spare capacity and returns the bytes held.
    pub fn shrink(&mut self) -> usize {
        fn shrink<T>(values: &mut Vec<T>) -> usize {
            values.shrink_to_fit();
            size_of_val(values.as_slice())
        }
        match self.differences.as_deref_mut() {
            None => 0,
            Some(Differences::Short(values)) => shrink(values),
            Some(Differences::Medium(values)) => shrink(values),
            Some(Differences::Long(values)) => shrink(values),
        }
    }
}
