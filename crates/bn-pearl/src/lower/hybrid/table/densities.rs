//! Families whose continuous parents are observed need no engine: their regressions are the answer.

use bn_cpd::kernel::vectorised;
use bn_net::Columns;

use super::{Member, Sites};
use crate::api::MomentTiles;
use crate::lanewise::{Lanes, each, load, pack};
use crate::plan::LANES;
use crate::problem::Role;
use crate::{Gaussian, Posteriors};

/// How many tiles a thread takes at a time.
const STRETCH: usize = 16;

/// One family in one tile of cases.
#[derive(Default)]
struct Tile {
    /// The components of the continuous parents, and of the variable.
    inputs: Vec<Lanes>,
    own: Vec<Lanes>,
    /// How far the given discrete parents move each case's regression, if there are any.
    shifts: Option<[u32; LANES]>,
    scratch: Vec<Lanes>,
}

impl Tile {
    #[inline(always)]
    fn load(&mut self, sites: &Sites, member: &Member, columns: &Columns<'_>, tile: usize) {
        let net = &sites.net;
        let start = tile * LANES;
        self.inputs.clear();
        for parent in net.continuous_parents(member.variable) {
            for i in 0..net.dimension(parent) {
                self.inputs.push(load(columns.values[parent], net.dimension(parent), i, start));
            }
        }
        let n = net.dimension(member.variable);
        self.own.clear();
        for i in 0..n {
            self.own.push(load(columns.values[member.variable], n, i, start));
        }
        let shift = |lane: usize| member.shift(columns, (start + lane).min(columns.len - 1));
        self.shifts = (!member.given.is_empty()).then(|| std::array::from_fn(shift));
    }

    /// One parameter of each case's regression.
    #[inline(always)]
    fn parameter(&self, regression: u32, of: impl Fn(usize) -> f64) -> Lanes {
        match &self.shifts {
            None => [of(regression as usize); LANES],
            Some(shifts) => each(|lane| of((regression + shifts[lane]) as usize)),
        }
    }

    /// The mean of component `i`.
    #[inline(always)]
    fn mean(&self, gaussian: &Gaussian, regression: u32, i: usize) -> Lanes {
        let all = gaussian.regressions();
        let mut mean = self.parameter(regression, |r| all[r].intercept[i]);
        for (at, input) in (i * self.inputs.len()..).zip(&self.inputs) {
            let weight = self.parameter(regression, |r| all[r].weights[at]);
            mean = each(|lane| mean[lane] + weight[lane] * input[lane]);
        }
        mean
    }

    /// [`Gaussian::log_density`] in lanes.
    #[inline(always)]
    fn log_density(&mut self, gaussian: &Gaussian, regression: u32) -> Lanes {
        let n = self.own.len();
        let mut log = self.parameter(regression, |r| gaussian.log_peak(r));
        self.scratch.clear();
        for i in 0..n {
            let mean = self.mean(gaussian, regression, i);
            let own = self.own[i];
            let mut rest = each(|lane| own[lane] - mean[lane]);
            for (j, noise) in self.scratch.iter().enumerate() {
                let root = self.parameter(regression, |r| gaussian.cholesky(r)[i * n + j]);
                rest = each(|lane| rest[lane] - root[lane] * noise[lane]);
            }
            let deviation = self.parameter(regression, |r| gaussian.cholesky(r)[i * n + i]);
            let noise = each(|lane| rest[lane] / deviation[lane]);
            log = each(|lane| log[lane] - 0.5 * noise[lane] * noise[lane]);
            if i + 1 < n {
                self.scratch.push(noise);
            }
        }
        log
    }

    /// Adds the family's log-density to each entry of its site, in the cases that observe it all.
    #[inline(always)]
    fn add_log_densities(&mut self, gaussian: &Gaussian, member: &Member, logs: &mut [Lanes]) {
        // NaN where any member is blank.
        let mut probe = self.own[0];
        for input in &self.inputs {
            probe = each(|lane| probe[lane] + 0.0 * input[lane]);
        }
        for (&regression, log) in member.regressions.iter().zip(logs) {
            let own = self.log_density(gaussian, regression);
            let before = *log;
            *log = each(|lane| before[lane] + if probe[lane].is_nan() { 0.0 } else { own[lane] });
        }
    }

    /// Writes the mixture of the family's regressions, each entry of its site weighed by `weight`.
    #[inline(always)]
    fn mix(
        &mut self,
        gaussian: &Gaussian,
        member: &Member,
        weight: impl Fn(usize) -> Lanes,
        out: &mut [Lanes],
    ) {
        let n = self.own.len();
        out.fill([0.0; LANES]);
        let (mean, covariance) = out.split_at_mut(n);
        self.scratch.clear();
        for (entry, &regression) in member.regressions.iter().enumerate() {
            let weight = weight(entry);
            for (i, mean) in mean.iter_mut().enumerate() {
                let own = self.mean(gaussian, regression, i);
                let before = *mean;
                *mean = each(|lane| before[lane] + weight[lane] * own[lane]);
                self.scratch.push(own);
            }
        }
        for (entry, &regression) in member.regressions.iter().enumerate() {
            let weight = weight(entry);
            let own = &self.scratch[entry * n..];
            for (at, total) in covariance.iter_mut().enumerate() {
                let [a, b] = [at / n, at % n].map(|i| each(|lane| own[i][lane] - mean[i][lane]));
                let noise =
                    self.parameter(regression, |r| gaussian.regressions()[r].covariance[at]);
                let before = *total;
                *total =
                    each(|lane| before[lane] + weight[lane] * (noise[lane] + a[lane] * b[lane]));
            }
        }
    }

    /// Writes the variable's own value, with no variance, in the cases that observe it.
    #[inline(always)]
    fn write_known(&self, out: &mut [Lanes]) {
        let probe = self.own[0];
        for (at, lanes) in out.iter_mut().enumerate() {
            let known = self.own.get(at).copied().unwrap_or([0.0; LANES]);
            let before = *lanes;
            // Adding 0 turns −0 into 0.
            *lanes =
                each(|lane| if probe[lane].is_nan() { before[lane] } else { known[lane] } + 0.0);
        }
    }
}

/// Calls `visit` on the threads with stretches of `tiles`, each of which has `width` lanes, and the
/// number of the first.
#[inline(always)]
fn each_stretch(
    sites: &Sites,
    tiles: &mut [Lanes],
    width: usize,
    visit: impl Fn(usize, &mut [Lanes], &mut Tile) + Sync,
) {
    let stretches = tiles.chunks_mut(STRETCH * width).enumerate();
    sites.limits.threads.for_each(stretches, |(stretch, tiles)| {
        let mut family = Tile::default();
        vectorised(
            #[inline(always)]
            || visit(stretch * STRETCH, tiles, &mut family),
        );
    });
}

/// Adds the observed families to the sites' logarithms, and turns those into packed weights. The
/// first site collects what the others are divided by. If `is_stale`, the logarithms start from 0.
pub(super) fn finish_weights(
    sites: &Sites,
    columns: &Columns<'_>,
    weights: &mut [Lanes],
    is_stale: bool,
) {
    each_stretch(
        sites,
        weights,
        sites.width,
        #[inline(always)]
        |first, tiles, family| {
            if is_stale {
                tiles.fill([0.0; LANES]);
            }
            // Member by member, so that each column is read in order.
            for member in sites.members.iter().filter(|member| member.role != Role::Hidden) {
                let Some(gaussian) = sites.net.gaussian(member.variable) else { continue };
                let start = sites.sites[member.site].start;
                let has_inputs = sites.net.continuous_parents(member.variable).next().is_some();
                if gaussian.dimension() == 1 && !has_inputs && member.given.is_empty() {
                    let column = columns.values[member.variable];
                    for (entry, &regression) in (start..).zip(&member.regressions) {
                        let sensor = Sensor::new(gaussian, regression as usize);
                        for (tile, logs) in (first..).zip(tiles.chunks_mut(sites.width)) {
                            sensor.add_log_density(
                                load(column, 1, 0, tile * LANES),
                                &mut logs[entry],
                            );
                        }
                    }
                    continue;
                }
                for (tile, logs) in (first..).zip(tiles.chunks_mut(sites.width)) {
                    family.load(sites, member, columns, tile);
                    family.add_log_densities(gaussian, member, &mut logs[start..]);
                }
            }
            for logs in tiles.chunks_mut(sites.width) {
                pack_sites(sites, logs);
            }
        },
    );
}

/// The commonest regression: one number, with no continuous parent, the same in every case.
struct Sensor {
    mean: f64,
    deviation: f64,
    log_peak: f64,
}

impl Sensor {
    #[inline(always)]
    fn new(gaussian: &Gaussian, regression: usize) -> Self {
        Self {
            mean: gaussian.regressions()[regression].intercept[0],
            deviation: gaussian.cholesky(regression)[0],
            log_peak: gaussian.log_peak(regression),
        }
    }

    /// A blank reading adds nothing.
    #[inline(always)]
    fn add_log_density(&self, readings: Lanes, log: &mut Lanes) {
        let before = *log;
        *log = each(
            #[inline(always)]
            |lane| {
                let noise = (readings[lane] - self.mean) / self.deviation;
                let own = self.log_peak - 0.5 * noise * noise;
                before[lane] + if readings[lane].is_nan() { 0.0 } else { own }
            },
        );
    }
}

/// Divides each site of one tile by its largest weight, and packs it.
#[inline(always)]
fn pack_sites(sites: &Sites, logs: &mut [Lanes]) {
    let mut log_scale = logs[0];
    for site in &sites.sites[1..] {
        let logs = &mut logs[site.start..][..site.size];
        let mut top = logs[0];
        let mut sum = [0.0; LANES];
        for log in &*logs {
            top = each(|lane| if log[lane] > top[lane] { log[lane] } else { top[lane] });
            sum = each(|lane| sum[lane] + log[lane]);
        }
        for log in logs {
            let before = *log;
            *log = each(|lane| before[lane] - top[lane]);
        }
        // An entry that is not finite makes the scale NaN, which is reported later.
        log_scale = each(|lane| log_scale[lane] + top[lane] + 0.0 * sum[lane]);
    }
    // One long loop lets the processor overlap the exponentials' chains of multiplications.
    for log in logs[1..].as_flattened_mut() {
        *log = pack(*log);
    }
    logs[0] = log_scale;
}

/// Writes the targets that a case observes, and those that are blank but linked to no other blank.
pub(super) fn write_moments(
    sites: &Sites,
    columns: &Columns<'_>,
    posteriors: &Posteriors,
    moments: &mut MomentTiles,
) {
    if moments.width == 0 {
        return;
    }
    let width = moments.width;
    each_stretch(
        sites,
        &mut moments.tiles,
        width,
        #[inline(always)]
        |first, tiles, family| {
            for member in &sites.members {
                let Some(gaussian) = sites.net.gaussian(member.variable) else { continue };
                let Some((mean, covariance)) = sites.moments.place(member.variable) else {
                    continue;
                };
                for (tile, out) in (first..).zip(tiles.chunks_mut(width)) {
                    let out = &mut out[mean.start..covariance.end];
                    family.load(sites, member, columns, tile);
                    if member.is_alone && member.role != Role::Given {
                        let weight = |entry| sites.posterior(member.site, entry, posteriors, tile);
                        family.mix(gaussian, member, weight, out);
                    }
                    family.write_known(out);
                }
            }
        },
    );
}
