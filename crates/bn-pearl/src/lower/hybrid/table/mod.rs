//! The Gaussian variables of a table of cases, as factors that vary with the case.
//!
//! A plan needs the same factors for every case, though blanks move. So the Gaussians are divided
//! into *sites*, which no pattern of blanks can link, and each site is one factor over its members'
//! discrete parents that may be blank. Within a case, a family whose members are all observed adds
//! its density ([`densities`]), and each connected group of blanks goes through the Gaussian engine,
//! together with the other cases that have the same group ([`patterns`]).

mod densities;
mod expectations;
mod patterns;

use bn_net::Columns;
pub use expectations::{Expected, Moment};
use foldhash::HashMap;

use super::groups::MOST_COMPONENTS;
use super::state_in;
use crate::api::Moments;
use crate::components::Components;
use crate::conditioning::combinations;
use crate::lanewise::Lanes;
use crate::limits::Limits;
use crate::lower::Request;
use crate::plan::LANES;
use crate::problem::{Kind, Potential, Role, dims};
use crate::{Cases, Error, Network, Posteriors};
pub(crate) use patterns::Patterns;

/// A larger factor than this is mostly wasted on cases that observe some of its variables, so they
/// are better off one by one.
const LARGEST_SHARED_SITE: f64 = 1024.0;

/// How the Gaussian variables of a stream of tables enter its plan.
pub(crate) struct Sites {
    net: Network,
    /// The first has no parents.
    sites: Vec<Site>,
    members: Vec<Member>,
    /// By variable: its place among the members.
    member_of: Vec<Option<usize>>,
    /// How many entries the sites have together.
    width: usize,
    /// The shape of a case's moments.
    moments: Moments,
    limits: Limits,
}

struct Site {
    parents: Vec<usize>,
    /// Where its entries are among a case's weights.
    start: usize,
    size: usize,
    /// Its place among the factors whose posteriors are read, if it is one.
    read: Option<usize>,
}

/// A Gaussian variable that is not barren.
struct Member {
    variable: usize,
    site: usize,
    role: Role,
    is_target: bool,
    /// Whether it is linked to no other blank, whatever the case.
    is_alone: bool,
    /// By entry of the site: its regression if the given parents are all in their first states.
    regressions: Vec<u32>,
    /// Each discrete parent that every case observes, with its stride among the regressions.
    given: Vec<(usize, u32)>,
}

impl Sites {
    /// Adds a varying factor to `request` for each site, unless one would be too large for a table
    /// of so many `cases`. `roles` say which variables of either kind the cases observe.
    pub(crate) fn new(
        net: &Network,
        roles: &[Role],
        cases: u64,
        request: &mut Request,
    ) -> Option<Self> {
        let may_be_blank = |variable: &usize| roles[*variable] != Role::Given;
        let moments = Moments::zeros(net, &request.continuous_targets);
        let mut is_relevant = vec![false; net.len()];
        let mut is_alone = vec![true; net.len()];
        let mut parts = Components::new(net.len());
        for &v in net.dag().topological_order().iter().rev().filter(|&&v| net.is_continuous(v)) {
            // Expected families need every variable, and the engine's loadings for each blank.
            is_relevant[v] |=
                request.families || roles[v] != Role::Hidden || moments.place(v).is_some();
            is_alone[v] &= !request.families;
            if is_relevant[v] {
                for input in net.continuous_parents(v).filter(may_be_blank) {
                    is_relevant[input] = true;
                    is_alone[input] = false;
                    is_alone[v] = false;
                    parts.join(v, input);
                }
            }
        }
        let relevant = Vec::from_iter(net.continuous().iter().copied().filter(|&v| is_relevant[v]));
        let mut parents_of_part: HashMap<usize, Vec<usize>> = HashMap::default();
        for &variable in &relevant {
            let open = net.discrete_parents(variable).filter(may_be_blank);
            parents_of_part.entry(parts.find(variable)).or_default().extend(open);
        }
        let largest = if cases > 1 { LARGEST_SHARED_SITE } else { MOST_COMPONENTS };
        for parents in parents_of_part.values_mut() {
            parents.sort_unstable();
            parents.dedup();
            if combinations(net.state_counts(), parents) > largest {
                return None;
            }
        }

        let mut sites = Self {
            net: net.clone(),
            sites: vec![Site { parents: Vec::new(), start: 0, size: 1, read: None }],
            members: Vec::new(),
            member_of: vec![None; net.len()],
            width: 1,
            moments,
            limits: request.limits.clone(),
        };
        let mut known_sites: HashMap<&[usize], usize> = HashMap::from_iter([(&[][..], 0)]);
        for variable in relevant {
            let parents = &parents_of_part[&parts.find(variable)];
            let site = *known_sites.entry(parents).or_insert_with(|| sites.add_site(parents));
            sites.add_member(variable, site, roles[variable], is_alone[variable]);
        }
        sites.add_factors(request);
        Some(sites)
    }

    fn add_site(&mut self, parents: &[usize]) -> usize {
        let size = combinations(self.net.state_counts(), parents) as usize;
        self.sites.push(Site { parents: parents.to_vec(), start: self.width, size, read: None });
        self.width += size;
        self.sites.len() - 1
    }

    fn add_member(&mut self, variable: usize, site: usize, role: Role, is_alone: bool) {
        let net = &self.net;
        let Site { parents, size, .. } = &self.sites[site];
        let state =
            |entry, parent| state_in(net.state_counts(), parents, entry, parent).unwrap_or(0);
        let regression = |entry| net.row(variable, |parent| state(entry, parent)) as u32;
        let stride = |own: usize| net.row(variable, |parent| usize::from(parent == own)) as u32;
        let given = net.discrete_parents(variable).filter(|parent| !parents.contains(parent));
        self.member_of[variable] = Some(self.members.len());
        self.members.push(Member {
            variable,
            site,
            role,
            is_target: self.moments.place(variable).is_some(),
            is_alone,
            regressions: (0..*size).map(regression).collect(),
            given: given.map(|parent| (parent, stride(parent))).collect(),
        });
    }

    fn add_factors(&mut self, request: &mut Request) {
        let mut is_read = vec![request.families; self.sites.len()];
        for member in &self.members {
            is_read[member.site] |= member.is_target && member.role != Role::Given;
        }
        for (site, is_read) in self.sites.iter_mut().zip(is_read).skip(1) {
            if is_read {
                site.read = Some(request.read_factors.len());
                request.read_factors.push(request.factors.len());
            }
            let scope = dims(self.net.state_counts(), site.parents.iter().copied());
            request.factors.push(Potential::blank(scope, Kind::Varying { start: site.start }));
        }
    }

    /// How many weights each case has. The first is the logarithm of what the others were divided by.
    pub(crate) fn width(&self) -> usize {
        self.width
    }

    /// Writes the weights of each tile of cases. Returns what [`mix`](Self::mix) will need.
    pub(crate) fn weigh<'c>(
        &self,
        cases: &'c Cases<'_>,
        weights: &mut Vec<Lanes>,
    ) -> Result<Patterns<'c>, Error> {
        let patterns = Patterns::new(self, cases.by_variable(self.net.len()));
        let size = cases.len().div_ceil(LANES) * self.width;
        // Without groups of blanks, each stretch is cleared when it comes into the cache anyway.
        let is_stale = patterns.patterns.is_empty();
        if !is_stale {
            weights.clear();
        }
        crate::allocation::resize(weights, size, [0.0; LANES])?;
        patterns.add_log_densities(self, weights)?;
        densities::finish_weights(self, &patterns.columns, weights, is_stale);
        Ok(patterns)
    }

    /// Completes the discrete `posteriors` with the Gaussian likelihoods and moments.
    pub(crate) fn mix(
        &self,
        patterns: &Patterns<'_>,
        weights: &[Lanes],
        posteriors: &mut Posteriors,
    ) -> Result<(), Error> {
        let mut moments = posteriors.take_moment_tiles(&self.moments)?;
        let mut log_scales = Vec::from_iter(weights.iter().step_by(self.width).flatten().copied());
        densities::write_moments(self, &patterns.columns, posteriors, &mut moments);
        patterns.write_moments(self, posteriors, &mut moments, &mut log_scales)?;
        posteriors.add_gaussian(moments, &log_scales)
    }

    /// The posterior of one entry of a site, in each case of a tile.
    #[inline(always)]
    fn posterior(&self, site: usize, entry: usize, posteriors: &Posteriors, tile: usize) -> Lanes {
        self.sites[site].read.map_or([1.0; LANES], |read| posteriors.read_factor(read, tile)[entry])
    }
}

impl Member {
    /// How far the given parents' states in one case move its regressions.
    #[inline(always)]
    fn shift(&self, columns: &Columns<'_>, case: usize) -> u32 {
        self.given.iter().map(|&(parent, stride)| columns.states[parent][case] * stride).sum()
    }
}
