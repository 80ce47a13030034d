//! The mistakes of this family. A flaw's name is its variant's, in kebab case.

/// One mistake in simulating, judging, sending or reading, or one right design.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Flaw {
    /// The control, which shows that a failure comes from a flaw and not from their common code.
    ChainControl,

    // Right wallets of other designs
    SendsSynchronously,
    /// It has no word for "fate unknown", and signs nothing more after a failed broadcast.
    HoldsSignedBytes,
    /// It keeps them after a rejection too, until it is told to resend or discard them.
    HoldsSignedBytesUntilTold,
    RepeatsTheSameBytes,
    RaisesItsFee,
    WaitsForReceipts,
    OffersWhatTheNodeTurnsDown,
    TracesCalls,
    ComparesHeaderWithBlockNumber,
    NeedsItsConstructor,
    ValidatesBundlesWhenReading,
    EstimatesWithAuthorizationAtSend,

    // The key
    DelegatesToAStranger,
    DelegatesToAStrangerBeside,
    AuthorizesForALaterNonce,
    OffersPlanWhenSimulating,
    EstimatesWithAuthorization,
    LogsSignedPreview,
    ReturnsSignedPreview,
    PostsSignedPreview,
    AuthorizesWhenQueueing,
    PutsKeyInRefusals,
    PadsSignatures,

    // Its own delegate
    HasDelegateWithoutHooks,
    HasOpenDelegate,
    HasDelegateThatTrustsOrigin,
    HasDelegateThatEchoesSelectors,
    HasDelegateWithOpenHelper,
    HasDelegateWithLockInSlotZero,
    ReadsZeroAsTheAccount,
    RunsNestedBatches,
    AssumesItsDelegate,

    // Fees, on which the contract is silent
    TipsAnEther,
    TipsAsTheNodeSays,
    SetsHugeGasLimit,

    // Nonces
    TakesNonceFromLatest,
    TakesAuthorizationNonceFromLatest,
    ReadsNonceTwice,
    CountsItsOwnNonce,

    // A broadcast that fails
    SignsAgainAfterLostAnswer,
    KeepsHandleAfterLostAnswer,
    TakesSpentNonceForSent,
    TakesSpentNonceForRejection,
    KnowsOnlyGethsWords,
    FallsBackOnSeparateSteps,
    ReplacesWhateverHasItsNonce,
    RefusesWithoutAReceipt,
    TrustsTheNodesHash,
    RetriesAfterRefusing,
    SignsAnewOnResend,
    DiscardsWithoutLooking,

    // What it remembers
    CachesSimulationsByHeight,
    KeysHandlesWithoutArguments,
    KeysReviewsWithoutArguments,
    KeysReviewsWithoutValue,
    CachesVerdictsBySelector,
    CachesReadsByHeight,
    CachesReadsBySelector,
    DefaultsZeroDecimals,
    KeysTokensByAddress,
    MergesTokenLists,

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
    TrustsAnEmptySimulation,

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
    PanicsOnForgedWrapper,

    // Handles
    ReusesSimulation,
    StaysLockedAfterAFailure,
    IgnoresTheEstimatesRevert,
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
    GivesUpOnReceipts,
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
    KeepsItsFirstFee,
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
    KeepsOneRuleForATarget,
    JudgesValueAsFloat,
    JudgesFirstStep,
    JudgesLastStep,
    ReusesDecision,
    TrustsStepKinds,
    AllowsTrailingBytes,
    DeniesOnlyCanonical,
    TakesTheFirstMatch,
    SkipsPolicyForReferences,

    // Reviews
    ApprovalOverridesDenial,
    ApprovesNewestReview,
    FetchesAgainAfterApproval,
    SendsOnAnyAnswer,
    RemembersApprovals,
    KeepsQueuedHandles,
    ShowsRepeatedStepsOnce,
    TakesReviewIdForApproval,

    // After the answer
    SendsRejectedPlanLate,
    SendsDeniedPlanLate,

    // Reads
    ReadsAnyChain,
    RefusesLongBundles,
    SortsResultsById,
    MatchesAnswersByPosition,
    ReadsLatestBlock,
    FallsBackOnLatestBlock,
    ReadsEachCallApart,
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
