//! The Gaussians that reach from one step to the next.

use bn_net::Columns;

use crate::limits::Limits;
use crate::{DynamicNetwork, Error, Expected, Posteriors};

#[derive(Clone)]
pub(crate) enum Kalman {}

impl Kalman {
    pub(crate) fn new(_: &DynamicNetwork, _: &[usize], _: &Limits) -> Result<Self, Error> {
        Err(Error::Setting("a Gaussian cannot depend on the step before"))
    }
    pub(crate) fn filter(
        &mut self,
        _: &Columns<'_>,
        _: &[usize],
        _: usize,
        _: &mut Posteriors,
    ) -> Result<(), Error> {
        match *self {}
    }
    pub(crate) fn restart(&mut self) {
        match *self {}
    }
    pub(crate) fn smooth(
        &mut self,
        _: &Columns<'_>,
        _: &[usize],
        _: &mut Posteriors,
    ) -> Result<(), Error> {
        match *self {}
    }
    pub(crate) fn expect(
        &mut self,
        _: &Columns<'_>,
        _: &[usize],
        _: &mut dyn FnMut(Expected<'_>),
    ) -> Result<f64, Error> {
        match *self {}
    }
}
