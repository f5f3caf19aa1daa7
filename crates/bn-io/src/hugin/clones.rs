//! Temporal clones. `temporal T_A : A {}` is `A` in the slice before, so the clones are slice 0
//! and the ordinary nodes are slice 1.

use std::borrow::Cow;
use std::collections::HashMap;

use bn_net::name_in_slice;

use crate::Error;
use crate::scanner::Scanner;

/// The clones of a file. A static network has none.
#[derive(Default)]
pub(super) struct Clones<'a> {
    /// In the order of the file.
    masters: Vec<&'a str>,
    master_of: HashMap<&'a str, &'a str>,
    clone_of: HashMap<&'a str, &'a str>,
}

impl<'a> Clones<'a> {
    /// Finds every clone from here to the end of the class or the file.
    pub(super) fn find(mut scanner: Scanner<'a>) -> Result<Self, Error> {
        let mut clones = Self::default();
        loop {
            match scanner.peek() {
                None | Some(b'}') => return Ok(clones),
                Some(b'(' | b'{') => scanner.skip_group()?,
                Some(b'=') => {
                    scanner.take(1);
                    scanner.skip_value()?;
                    scanner.end_statement()?;
                }
                _ => {
                    let word = scanner.key("`node`, `potential` or `temporal`")?;
                    // A node may itself be called `temporal`.
                    if word.eq_ignore_ascii_case("temporal") && scanner.peek() != Some(b'{') {
                        clones.read(&mut scanner)?;
                    }
                }
            }
        }
    }

    fn read(&mut self, scanner: &mut Scanner<'a>) -> Result<(), Error> {
        let (clone, master) = heading(scanner)?;
        if self.master_of.insert(clone, master).is_some() {
            let fault = bn_net::Error::RepeatedVariable { variable: clone.into() };
            return Err(scanner.error(clone, fault));
        } else if self.clone_of.insert(master, clone).is_some() {
            return Err(scanner.error(master, format_args!("`{master}` has two temporal clones")));
        }
        if self.is_clone(master) || self.clone_of.contains_key(clone) {
            let message =
                "a clone cannot have a clone: a slice may depend only on the one before it";
            return Err(scanner.error(clone, message));
        }
        self.masters.push(master);
        Ok(())
    }

    pub(super) fn is_empty(&self) -> bool {
        self.masters.is_empty()
    }

    pub(super) fn is_clone(&self, name: &str) -> bool {
        self.master_of.contains_key(name)
    }

    /// The nodes that have a clone, as the clones name them.
    pub(super) fn masters(&self) -> &[&'a str] {
        &self.masters
    }

    /// Our name for the node that the file calls `name`.
    #[inline]
    pub(super) fn rename<'n>(&self, name: &'n str) -> Cow<'n, str> {
        if self.is_empty() {
            return name.into();
        }
        match self.master_of.get(name) {
            Some(master) => name_in_slice(master, 0).into(),
            None => name_in_slice(name, 1).into(),
        }
    }

    /// The file's names for a node: that of its clone, if it has one, and then its own.
    pub(super) fn copies(&self, name: &'a str) -> impl Iterator<Item = &'a str> + use<'a> {
        self.clone_of.get(name).copied().into_iter().chain([name])
    }
}

/// Reads `CLONE : MASTER`.
pub(super) fn heading<'a>(scanner: &mut Scanner<'a>) -> Result<(&'a str, &'a str), Error> {
    let clone = scanner.key("the clone's name")?;
    scanner.expect(b':')?;
    Ok((clone, scanner.key("the name of the node that it is a clone of")?))
}
