//! Forward samples as a file.

use std::io::{self, Write};

use bn_data::write::{Cells, Encoder, Field, FieldKind, Format};
use bn_net::{Network, Sampler};

use crate::stream::{Progress, block_rows, pump};

/// Writes the first `rows` cases of a [`Sampler`] as state names, in flat memory.
pub fn write_sample(
    net: &Network,
    rows: u64,
    seed: u64,
    format: Format,
    out: &mut dyn Write,
    progress: impl FnMut(Progress),
) -> io::Result<()> {
    let fields = (0..net.len()).map(|v| Field {
        name: net.name(v).to_owned(),
        kind: FieldKind::Codes(net.states(v).iter().map(Into::into).collect()),
    });
    let mut encoder = Encoder::new(format, fields.collect())?;
    let (sampler, step, mut done) = (Sampler::new(net, seed), block_rows(20 * net.len()) as u64, 0);
    pump(out, progress, |encoded| {
        if done == rows {
            return io::Result::Ok(None);
        }
        let cases = sampler.cases(done..done + step.min(rows - done));
        let columns: Vec<_> = cases.columns().map(|(_, states)| Cells::Codes(states)).collect();
        encoder.encode(cases.len(), &columns, encoded)?;
        done += cases.len() as u64;
        Ok(Some(Progress { rows: done, fraction: Some(done as f64 / rows as f64) }))
    })?;
    encoder.finish(out)
}
