//! `RuntimeFeature.IsDynamicCodeSupported`. Emitted code is interpreted, so library code that can do the same without
//! emitting any is told that it has to.

use super::{Call, Expansion};
use crate::Origin;
use crate::emit::Emitter;

/// By assembly, the outermost types that see false.
const EMITS_NOTHING: [(&str, &[&str]); 8] = [
    ("System.Data.Common", &["DataRowExtensions"]),
    ("System.Diagnostics.DiagnosticSource", &["DsesFilterAndTransform"]),
    ("System.Linq.Expressions", &["CallInstruction"]),
    ("System.Private.CoreLib", &["MethodInvokerCommon"]),
    ("System.Private.DataContractSerialization", &["DataContractSerializer", "FastInvokerBuilder"]),
    ("System.Private.Xml", &["ReflectionXmlSerializationReader", "XmlSerializer"]),
    ("System.Runtime.InteropServices", &["StrategyBasedComWrappers"]),
    ("System.Text.Json", &["DefaultJsonTypeInfoResolver"]),
];

pub(super) fn expand(out: &mut Emitter, call: Call) -> Expansion {
    if call.name != "get_IsDynamicCodeSupported" || out.origin != Origin::Framework {
        return Ok(None);
    }
    let caller = out.method.owner();
    let outermost = std::iter::successors(Some(caller), |ty| ty.declaring_type()).last().unwrap_or(caller);
    let is_listed = |&(assembly, types): &(&str, &[&str])| {
        assembly == caller.assembly().name() && types.contains(&outermost.name())
    };
    Ok(EMITS_NOTHING.iter().any(is_listed).then(|| out.bool(false)))
}
