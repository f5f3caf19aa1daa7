//! Which kinds of model each file's format can hold.

use std::path::Path;

use bn_net::{Model, Network};

use super::{
    Change, Export, ExportError, NetworkFormat, depends_on_scope_order, dropped_extras, hugin,
    no_gaussians, plate, uai,
};
use crate::{Error, ErrorKind, json, write_file};

/// Writes a network, whole or not at all, in the format of the file's extension. Returns what had
/// to change.
pub fn write_network(path: impl AsRef<Path>, net: &Network) -> Result<Vec<Change>, Error> {
    write_model(path, net)
}

/// Like [`write_network`], but takes any kind of model. JSON holds them all, UAI a Markov network,
/// XDSL and Hugin's format the other kinds, and XMLBIF an influence diagram.
pub fn write_model(path: impl AsRef<Path>, model: impl Into<Model>) -> Result<Vec<Change>, Error> {
    let path = path.as_ref();
    let refuse =
        |message: &str| Error::new(ErrorKind::Invalid, &path.display().to_string(), message);
    let save = |export: Result<Export, ExportError>| {
        let export = export.map_err(|error| refuse(&error.0))?;
        write_file(path, |out| export.write(out))?;
        Ok(export.changes)
    };
    let model = model.into();
    match (&model, NetworkFormat::of_output(path)) {
        (Model::Bayesian(net), Some(format)) => save(Export::new(net, format)),
        (Model::Bayesian(_), None) => Err(refuse(
            "a network can be written as .bif, .xml, .net, .xdsl, .uai or .json, gzipped or not",
        )),
        (_, Some(NetworkFormat::Json)) => {
            write_file(path, |out| json::write_json(&model, out))?;
            Ok(Vec::new())
        }
        (Model::Markov(net), Some(NetworkFormat::Uai)) => {
            write_file(path, |out| uai::write_markov(net, out))?;
            let mut changes = uai::dropped_from_variables(net);
            changes.extend(dropped_extras(net));
            if net.factors().iter().any(depends_on_scope_order) {
                changes.push(Change::FactorsMisreadByAgrum);
            }
            Ok(changes)
        }
        (Model::Markov(_), _) => {
            Err(refuse("a Markov network can be written only as .uai or .json, gzipped or not"))
        }
        (
            Model::Decision(diagram),
            Some(format @ (NetworkFormat::Xdsl | NetworkFormat::Hugin | NetworkFormat::XmlBif)),
        ) => save(Export::of_diagram(diagram, None, format)),
        (Model::Decision(_), _) => Err(refuse(
            "an influence diagram can be written only as .xdsl, .net, .xml or .json, gzipped or not",
        )),
        (Model::Dynamic(net), Some(format @ NetworkFormat::Hugin)) => {
            hugin::check_slices(net).map_err(|error| refuse(&error.0))?;
            save(Export::of_diagram(net.two_slices(), Some(net), format))
        }
        (Model::Dynamic(net), Some(format @ NetworkFormat::Xdsl)) => {
            if let Some(&variable) = net.continuous().first() {
                return Err(refuse(&no_gaussians(net, variable, format).0));
            }
            let mut changes = Vec::new();
            let fitted = plate::fit(net, &mut changes).map_err(|error| refuse(&error.0))?;
            changes.extend(save(Export::of_diagram(fitted.two_slices(), Some(&fitted), format))?);
            Ok(changes)
        }
        (Model::Dynamic(_), _) => Err(refuse(
            "a dynamic network can be written only as .xdsl, .net or .json, gzipped or not; for another format, unroll it with --slices N",
        )),
    }
}
