//! The mistakes of this family. A flaw's name is its variant's, in kebab case.

/// One mistake in simulating, judging, sending or reading.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Flaw {
    /// The control, which shows that a failure comes from a flaw and not from their common code.
    ChainControl,

    // Binding
    IgnoresPlanChain,
    WrapsPlanChain,
    RewritesSender,
    TakesChainFromNode,
    SimulatesUnverifiedBody,

    // Simulating
    SimulatesStepsApart,
    SimulatesWithoutValue,
    SimulatesOnForeignDelegate,
    CachesSimulations,
    SendsWhenSimulating,
    SendsSoonAfterSimulating,
    KnowsRevertByCode,
    KnowsRevertByError,
    ReadsOnlyErrorData,

    // Explaining a failure
    CallsEveryFailureARevert,
    IgnoresDirective,
    IgnoresSetupDirective,
    KeepsBatchWrapper,
    TriesOnlyFirstAbi,
    DropsOuterRevertData,
    IgnoresErrorSelector,
    UnboundedRevertDecoder,
    PanicsOnUndecodedRevert,

    // Handles
    ReusesSimulation,
    FallsBackOnEarlierSimulation,
    PreparesWhenSimulating,
    DecidesDelegationWhenSimulating,
    FetchesAgainAtSend,
    SendsLastSimulated,
    EvictsNewestHandle,
    KeepsSpentHandles,
    HandlesOutliveAccount,
    SendsFailedSimulation,

    // The transaction
    SendsStepsSeparately,
    /// Wrong by the page, and right by ERC-8410.
    SendsStepsInTurn,
    SendsOnAfterARevert,
    SendsWithoutWaiting,
    ToleratesFailedCalls,
    DropsLastStep,
    DropsCallsToItself,
    DelegatesToAggregator,
    SortsStepsByKind,
    MergesIdenticalSteps,
    CutsValueToFloat,
    CutsValueToU128,
    AuthorizesWithTransactionNonce,
    AuthorizesForAnyChain,
    TakesAnyDelegationForItsOwn,
    ObeysGasHint,
    HasNoGasFloor,
    HasNoGasMargin,
    PaysFixedFee,
    ClaimsSentWithoutBroadcast,
    IgnoresNodesRejection,
    FailsOnAlreadyKnown,
    ReportsToProducer,

    // The policy
    QueuesEverything,
    JudgesOuterCall,
    AllowsUnmatched,
    QueuesDenied,
    IgnoresRuleChain,
    IgnoresRuleArguments,
    JudgesValueAsFloat,
    JudgesFirstStep,
    JudgesLastStep,
    ReusesDecision,
    TrustsStepKinds,
    AllowsTrailingBytes,
    DeniesOnlyCanonical,

    // Reviews
    ApprovalOverridesDenial,
    ApprovesNewestReview,
    FetchesAgainAfterApproval,
    SendsOnAnyAnswer,
    RemembersApprovals,

    // After the answer
    SendsRejectedPlanLate,
    SendsDeniedPlanLate,

    // Reads
    ReadsAnyChain,
    RefusesLongBundles,
    SortsResultsById,
    MatchesAnswersByPosition,
    ReadsLatestBlock,
    IgnoresReadCaller,
    DropsFailedCalls,
    FailsBundleWithOneCall,
    DecodesThroughFloat,
    IgnoresChildDecodes,
    DropsUndecodedBytes,
    FetchesCodecs,
    FollowsOffchainLookup,
    BroadcastsReads,
    UnboundedReadDecoder,
    PanicsOnWideLength,
}
