//! A stream of tables of cases.

use std::fmt;

use super::plan::{Gaussians, Scratch, roles_in};
use crate::lower::Request;
use crate::problem::Role;
use crate::{
    Cases, Error, Evidence, Expected, Model, Options, Plan, PlanKind, Posteriors, Query, Workload,
};

/// A stream this many times longer than was planned for deserves a better plan.
const OUTGROWN: u64 = 8;

/// After this many blanks where a plan had none, no column is taken to be complete.
const SURPRISES: u32 = 2;

/// Answers a stream of tables, planning again when it grows longer or its blanks move.
///
/// The results depend on the tables and their order, and never on the number of threads.
///
/// ```
/// use bn_pearl::{Batch, Cases, Network, Options, Posteriors};
///
/// let mut net = Network::builder();
/// let flu = net.node("Flu", &["no", "yes"], &[], [0.9, 0.1])?;
/// let fever = net.node("Fever", &["no", "yes"], &[flu], [1.0, 0.0, 0.25, 0.75])?;
///
/// let mut batch = Batch::new(&net.build()?, &Options::default())?;
/// let mut posteriors = Posteriors::default();
/// batch.run(&Cases::new(2).with_column(fever, vec![1, Cases::BLANK]), &mut posteriors)?;
/// let has_flu = posteriors.probabilities(flu, 1).unwrap();
/// assert_eq!(Vec::from_iter(has_flu.iter()), [1.0, 0.1]);
/// # Ok::<(), bn_pearl::Error>(())
/// ```
pub struct Batch {
    model: Model,
    options: Options,
    plan: Option<Plan>,
    scratch: Scratch,
    /// How many cases are expected, have been seen, and were planned for.
    expected: u64,
    seen: u64,
    planned: u64,
    /// How often blanks have appeared where the plan had none.
    surprises: u32,
}

impl Batch {
    /// Starts a stream.
    pub fn new(model: impl Into<Model>, options: &Options) -> Result<Self, Error> {
        let model = model.into();
        Request::new(&model, &Evidence::new(), options)?;
        Ok(Self {
            model,
            options: options.clone(),
            plan: None,
            scratch: Scratch::default(),
            expected: 0,
            seen: 0,
            planned: 0,
            surprises: 0,
        })
    }

    /// Says about how many cases the whole stream has, so that the first plan can suit them all.
    pub fn expect(&mut self, cases: u64) {
        self.expected = cases;
    }

    /// Says that a blank may turn up in any column, so that none will call for a new plan.
    pub fn expect_blanks(&mut self) {
        self.surprises = SURPRISES + 1;
    }

    /// How the latest table was answered.
    pub fn plan_kind(&self) -> Option<PlanKind> {
        self.plan.as_ref().map(Plan::kind)
    }

    /// Answers the next table. `posteriors` is overwritten, and its memory reused.
    pub fn run(&mut self, cases: &Cases<'_>, posteriors: &mut Posteriors) -> Result<(), Error> {
        self.plan_for(cases)?.run_checked(cases, true, posteriors, &mut self.scratch, None)
    }

    /// [`run`](Self::run), and give `visit` the terms of each Gaussian family's expected moments, in
    /// a fixed order. With [`Posteriors::family_totals`] they are the expectation step of EM.
    /// [`Options::families`] must be set.
    pub fn run_expecting(
        &mut self,
        cases: &Cases<'_>,
        posteriors: &mut Posteriors,
        mut visit: impl FnMut(Expected<'_>),
    ) -> Result<(), Error> {
        if !self.options.families || !self.options.engine.compiles() {
            return Err(Error::Setting("expected moments need families, and the junction tree"));
        }
        let plan = self.plan_for(cases)?;
        plan.run_checked(cases, true, posteriors, &mut self.scratch, Some(&mut visit))?;
        if !matches!(plan.0.gaussians, Gaussians::PerCase) {
            return Ok(());
        }
        for case in 0..cases.len() {
            let evidence = [cases.evidence(case)];
            let examples = &Cases::from(&evidence[..]);
            let workload = Workload { examples, cases: 1, in_batches: true };
            let own = Plan::new(&self.model, &self.options, &workload)?;
            if matches!(own.0.gaussians, Gaussians::PerCase) {
                return Err(self.out_of_reach(&evidence[0]));
            }
            let mut unused = Posteriors::default();
            own.run_checked(
                examples,
                true,
                &mut unused,
                &mut Scratch::default(),
                Some(&mut visit),
            )?;
        }
        Ok(())
    }

    /// Why the Gaussians of one case cannot be solved all together.
    fn out_of_reach(&self, evidence: &Evidence) -> Error {
        let targets = Some(self.model.continuous().to_vec());
        let together = Options { targets, joint: true, families: false, ..self.options.clone() };
        let refusal = self.model.query_with(evidence, &together).err();
        refusal.unwrap_or(Error::Setting("a case's mixture has too many components"))
    }

    /// A plan that every one of `cases` fits: the last one, if it still will do.
    fn plan_for(&mut self, cases: &Cases<'_>) -> Result<Plan, Error> {
        cases.check(&self.model)?;
        let is_first = self.seen == 0;
        self.seen += cases.len() as u64;
        let own = roles_in(self.model.len(), cases);
        let mut roles = own.clone();
        if let Some(plan) = &self.plan
            && !is_first
        {
            for (role, &planned) in roles.iter_mut().zip(&plan.0.roles) {
                if *role != planned {
                    *role = if cases.is_empty() { planned } else { Role::Optional };
                }
            }
            self.surprises = self.surprises.saturating_add((roles != plan.0.roles).into());
        }
        if self.surprises > SURPRISES {
            for role in roles.iter_mut().filter(|role| **role == Role::Given) {
                *role = Role::Optional;
            }
        }
        let mut plan = self.plan_with(roles, cases)?;
        if matches!(plan.0.gaussians, Gaussians::PerCase) && plan.0.roles != own {
            // Allowing for other tables' blanks links too many Gaussians.
            self.surprises = 0;
            plan = self.plan_with(own, cases)?;
        }
        Ok(plan)
    }

    fn plan_with(&mut self, roles: Vec<Role>, examples: &Cases<'_>) -> Result<Plan, Error> {
        if let Some(plan) = &self.plan
            && plan.0.roles == roles
            && self.seen <= OUTGROWN * self.planned
        {
            return Ok(plan.clone());
        }
        self.plan = None;
        self.scratch.workers = Default::default();
        // A stream of unknown length is likely to last as long again.
        self.planned = self.expected.max(2 * self.seen - examples.len() as u64);
        let workload = Workload { examples, cases: self.planned, in_batches: true };
        let plan = Plan::with_roles(&self.model, &self.options, &workload, roles)?;
        Ok(self.plan.insert(plan).clone())
    }
}

impl fmt::Debug for Batch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut batch = f.debug_struct("Batch");
        batch.field("plan", &self.plan).field("seen", &self.seen).finish_non_exhaustive()
    }
}
