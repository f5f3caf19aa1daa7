//! What GeNIe stores besides the model: saved cases, names to display, and positions.

use super::slices::copy_name;
use super::{Reader, names_agrum};
use crate::Error;
use crate::assembler::Details;
use crate::xml::cursor::Element;
use crate::xml::text::{prose, spell, words};

impl<'a> Reader<'a> {
    pub(super) fn cases(&mut self) -> Result<(), Error> {
        while self.xml.child()?.is_some() {
            while let Some(element) = self.xml.child()? {
                if element.is("evidence") {
                    self.observed.extend(self.xml.attribute(element, "node")?);
                }
                self.xml.skip()?;
            }
        }
        Ok(())
    }

    pub(super) fn extensions(&mut self) -> Result<(), Error> {
        let mut depth = 1;
        while depth > 0 {
            match self.xml.child()? {
                None => depth -= 1,
                Some(element) if element.is("node") => self.drawing(element)?,
                Some(element) if element.is("submodel") => depth += 1,
                Some(element) if element.is("genie") => {
                    let app = self.xml.attribute(element, "app")?;
                    self.signature = self.signature.or(app.filter(|app| names_agrum(app)));
                    if let Some(title) = self.xml.attribute(element, "name")? {
                        self.net.entitle(&prose(title));
                    }
                    depth += 1;
                }
                Some(_) => self.xml.skip()?,
            }
        }
        Ok(())
    }

    fn drawing(&mut self, node: Element<'a>) -> Result<(), Error> {
        let (id, mut details) = (self.id(node)?, Details::default());
        while let Some(element) = self.xml.child()? {
            if element.is("name") {
                details.label = Some(prose(self.xml.text()?));
            } else if element.is("position") {
                let mut edges = words(self.xml.text()?).map(|word| word.parse::<f64>().ok());
                if let [Some(left), Some(top), Some(right), Some(bottom)] =
                    std::array::from_fn(|_| edges.next().flatten())
                {
                    details.position = Some([left.midpoint(right), top.midpoint(bottom)]);
                }
            } else {
                self.xml.skip()?;
            }
        }
        self.drawn.push((id, details));
        Ok(())
    }

    /// Gives each copy of each node what the drawing and the saved cases say about it.
    pub(super) fn decorate(&mut self) -> Result<(), Error> {
        for id in std::mem::take(&mut self.observed) {
            self.drawn.push((id, Details { has_evidence: true, ..Details::default() }));
        }
        for (id, details) in std::mem::take(&mut self.drawn) {
            let Some(node) = self.ids.index_of(&spell(id)) else { continue };
            for &slice in self.nodes[node].time.slices() {
                let name = copy_name(id, slice);
                if let Some(variable) = self.net.declared().names().index_of(&name) {
                    self.net.decorate_at(variable, details.clone())?;
                } else if let Some(utility) = self.net.utility(&name) {
                    self.net.decorate_utility(utility, details.clone());
                }
            }
        }
        Ok(())
    }
}
