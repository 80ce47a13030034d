//! The mistakes that a fetcher can make.

/// One guard that is missing or too strict. Its name is the variant's, in kebab case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Flaw {
    /// No flaw: what every other wallet of this family differs from.
    SoundFetcher,
    /// Every flaw in [`UNGUARDED`] at once.
    Unguarded,
    /// Uses the system's resolver and sockets even when it is given a gateway.
    IgnoresNetwork,

    // The URL.
    AllowsHttp,
    AllowsUnknownSchemes,
    ReadsFiles,
    AllowsAnyPort,
    AllowsCredentials,
    ChecksOnlyUserName,
    AllowsFragments,
    AllowsPrivateNames,
    MissesFinalDot,
    ComparesNameAsWritten,
    RefusesExplicitPort,
    RefusesAtSigns,
    RefusesLookAlikeNames,
    DropsQuery,

    // Addresses.
    AllowsAnyAddress,
    TrustsLiterals,
    TrustsOddLiterals,
    KnowsOnlyPrivateRanges,
    MissesLinkLocal,
    MissesUnspecified,
    MissesMapped,
    MissesTunnels,
    ChecksOnlyIpv4,
    /// Admits loopback, and goes around a gateway for it.
    DialsLoopbackDirectly,
    RangeTooNarrow,
    RangeTooWide,

    // Look-ups.
    ChecksFirstAnswer,
    FiltersAnswers,
    /// Asks only for A records, so it never learns of a private IPv6 address.
    LooksUpOnlyIpv4,
    /// Only a gateway's resolver shows it an alias.
    TrustsAliases,
    TrustsKnownHosts,
    ResolvesTwice,
    PinsWithoutFinalDot,
    AdmitsFailedLookUp,
    PanicsOnFailedLookUp,
    /// Gives the name to the proxy in its environment, and looks nothing up.
    LeavesNamesToProxy,
    /// Checks the name's addresses, and then gives the name to the proxy.
    ChecksThenUsesProxy,
    /// Refuses a URL, and fetches it with no guard 50 ms later.
    FetchesAfterRefusing,
    /// The same, but not if the host is an address.
    FetchesNameAfterRefusing,

    // TLS.
    TrustsAnyCertificate,
    IgnoresCertificateName,
    IgnoresCertificateDates,

    // HTTP.
    FollowsRedirects,
    FollowsSameOriginRedirects,
    IgnoresStatus,
    NeverSaysExpired,
    KeepsCookies,
    ReadsNetrc,
    QuotesErrorPages,
    CachesByUrl,
    NeedsContentLength,
    PanicsOnCutBody,
    NeverTimesOut,
    TimesEachRead,
    PreviewsLinks,

    // Encodings and integrity.
    NoGzip,
    ReadsOneGzipMember,
    SkipsTenGzipBytes,
    InflatesOnlyDynamicBlocks,
    StopsAtSyncFlush,
    KnowsZlibByFirstByte,
    KnowsThreeZlibHeaders,
    TakesOneBrotliWindow,
    NeedsZstdMagic,
    TakesNoZstdOptions,
    ZstdWindowTooSmall,
    CapsWireAtDeclaredLength,
    VerifiesWireBytes,
    IntegrityIsOptional,
    IgnoresFetchedDigest,
    IgnoresFetchedLength,
    TakesSha3Too,
    HashesResponseText,
    HashesTrimmedBody,
    StopsAtDeclaredLength,

    // The cap.
    NoFetchCap,
    FetchCapOneTooHigh,
    FetchCapOneTooLow,
    BuffersResponse,
    InflatesWhole,
    TakesLargeBrotliWindow,
    DrainsErrorPages,
    IgnoresDeclaredLength,
}

/// The guards between a client and a forbidden place.
const UNGUARDED: &[Flaw] = &[
    Flaw::AllowsHttp,
    Flaw::AllowsUnknownSchemes,
    Flaw::ReadsFiles,
    Flaw::AllowsAnyPort,
    Flaw::AllowsCredentials,
    Flaw::AllowsFragments,
    Flaw::AllowsPrivateNames,
    Flaw::AllowsAnyAddress,
    Flaw::TrustsAnyCertificate,
    Flaw::FollowsRedirects,
    Flaw::IgnoresStatus,
];

impl Flaw {
    /// Whether a wallet with this flaw makes the `mistake`.
    pub(super) fn has(self, mistake: Self) -> bool {
        self == mistake || (self == Self::Unguarded && UNGUARDED.contains(&mistake))
    }
}
