//! The rules of the catalogue that a parser can find broken.

use std::fmt;

macro_rules! rules {
    ($($name:ident = $id:literal,)*) => {
        /// A rule of the catalogue that can be judged from bytes alone.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Rule {
            $(#[doc = concat!("`", $id, "`")] $name,)*
        }

        impl Rule {
            /// Every rule that this crate can report.
            pub const ALL: &[Self] = &[$(Self::$name,)*];

            /// The rule's id in the catalogue.
            pub const fn id(self) -> &'static str {
                match self {
                    $(Self::$name => $id,)*
                }
            }
        }
    };
}

rules! {
    EnvelopeShape = "envelope.shape",
    EnvelopeKind = "envelope.kind",
    EnvelopeArtifactType = "envelope.artifact_type",
    EnvelopeUrl = "envelope.url",
    EnvelopeIntegrityShape = "envelope.integrity.shape",
    EnvelopeIntegrityAlgorithm = "envelope.integrity.algorithm",
    EnvelopeIntegrityValue = "envelope.integrity.value",
    EnvelopeIntegrityMatch = "envelope.integrity.match",
    EnvelopeBytesForm = "envelope.bytes.form",
    EnvelopeBytesMatch = "envelope.bytes.match",
    DataMediaType = "data.media_type",
    DataParameters = "data.parameters",
    DataPayload = "data.payload",
    BodySize = "body.size",
    JsonSyntax = "json.syntax",
    JsonDuplicateKey = "json.duplicate_key",
    PlanShape = "plan.shape",
    PlanFieldRequired = "plan.field.required",
    PlanFieldUnknown = "plan.field.unknown",
    PlanSchemaVersion = "plan.schema_version",
    PlanQuantityDecimal = "plan.quantity.decimal",
    PlanQuantityRange = "plan.quantity.range",
    PlanCaip2 = "plan.caip2",
    PlanAddress = "plan.address",
    PlanData = "plan.data",
    PlanStepsCount = "plan.steps.count",
    PlanStepNumber = "plan.step.number",
    PlanStepKind = "plan.step.kind",
    PlanStepChain = "plan.step.chain",
    PlanStepSender = "plan.step.sender",
    PlanCapabilitiesSupported = "plan.capabilities.supported",
    PlanCapabilitiesCount = "plan.capabilities.count",
    PlanExtensionsObject = "plan.extensions.object",
    PlanExtensionsSize = "plan.extensions.size",
    PlanRevertDecodeKind = "plan.revert_decode.kind",
    PlanAbiEntries = "plan.abi.entries",
    PlanAbiSize = "plan.abi.size",
    PlanAbiParse = "plan.abi.parse",
    PlanAbiError = "plan.abi.error",
    PlanFailurePolicyBranches = "plan.failure_policy.branches",
    PlanFailurePolicyAction = "plan.failure_policy.action",
    PlanFailurePolicyRetry = "plan.failure_policy.retry",
    PlanFailurePolicyInstruction = "plan.failure_policy.instruction",
    UrlScheme = "url.scheme",
    UrlPort = "url.port",
    UrlCredentials = "url.credentials",
    UrlFragment = "url.fragment",
    UrlHostSuffix = "url.host.suffix",
    UrlAddressPublic = "url.address.public",
    UrlAddressTransition = "url.address.transition",
    FetchIntegrityRequired = "fetch.integrity.required",
    FetchCapDeclared = "fetch.cap.declared",
    FileLocation = "file.location",
    FileIntegrity = "file.integrity",
    ReadsShape = "reads.shape",
    ReadsFieldRequired = "reads.field.required",
    ReadsFieldUnknown = "reads.field.unknown",
    ReadsChainId = "reads.chain_id",
    ReadsBlockParameter = "reads.block_parameter",
    ReadsAddress = "reads.address",
    ReadsData = "reads.data",
    ReadsCallsCount = "reads.calls.count",
    ReadsId = "reads.id",
    ReadsDecodeKind = "reads.decode.kind",
    ReadsDecodeShape = "reads.decode.shape",
    TokensShape = "tokens.shape",
    TokensCount = "tokens.count",
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.id())
    }
}
