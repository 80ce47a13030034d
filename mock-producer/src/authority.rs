//! The certificate authority of one run. Its key never leaves the process.

use std::error::Error;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use plan_conformance_cases::format::Certificate;
use rcgen::{
    BasicConstraints, CertificateParams, CertifiedIssuer, DnType, ExtendedKeyUsagePurpose, IsCa,
    KeyPair, KeyUsagePurpose, PKCS_ECDSA_P256_SHA256, date_time_ymd,
};
use rustls::ServerConfig;
use rustls::pki_types::PrivatePkcs8KeyDer;

pub(crate) const ROOT_NAME: &str = "plan-conformance test authority";
/// What `openssl x509 -subject_hash` prints for a certificate with that name.
#[cfg(target_os = "linux")]
pub(crate) const ROOT_NAME_HASH: &str = "0e279f1c";
const DAY: Duration = Duration::from_secs(24 * 60 * 60);

pub(crate) struct Authority {
    root: CertifiedIssuer<'static, KeyPair>,
}

impl Authority {
    pub(crate) fn new() -> Result<Self, rcgen::Error> {
        let root = CertifiedIssuer::self_signed(issuer(ROOT_NAME), new_key()?)?;
        Ok(Self { root })
    }

    pub(crate) fn pem(&self) -> String {
        self.root.pem()
    }

    #[cfg(target_os = "linux")]
    pub(crate) fn der(&self) -> &[u8] {
        self.root.der()
    }

    /// The TLS set-up of a server for these names and addresses.
    pub(crate) fn server(
        &self,
        kind: Certificate,
        subjects: Vec<String>,
    ) -> Result<Arc<ServerConfig>, Box<dyn Error>> {
        let mut leaf = CertificateParams::new(match kind {
            Certificate::Wildcard => vec!["*.example.com".into()],
            Certificate::WrongName => vec!["someone-else.example.org".into()],
            _ => subjects,
        })?;
        leaf.distinguished_name
            .push(DnType::CommonName, "plan-conformance test host");
        leaf.is_ca = IsCa::ExplicitNoCa;
        leaf.key_usages = vec![KeyUsagePurpose::DigitalSignature];
        leaf.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth];
        leaf.use_authority_key_identifier_extension = true;
        let since_epoch = SystemTime::UNIX_EPOCH.elapsed()?;
        let now = date_time_ymd(1970, 1, 1) + since_epoch;
        (leaf.not_before, leaf.not_after) = match kind {
            Certificate::Expired => (now - 30 * DAY, now - 2 * DAY),
            Certificate::NotYetValid => (now + 2 * DAY, now + 30 * DAY),
            _ => (now - 2 * DAY, now + 30 * DAY),
        };

        let key = new_key()?;
        let chain = match kind {
            Certificate::SelfSigned => vec![leaf.self_signed(&key)?.into()],
            Certificate::UnknownIssuer => vec![leaf.signed_by(&key, &Self::new()?.root)?.into()],
            Certificate::Intermediate => {
                let params = issuer("plan-conformance test intermediate");
                let middle = CertifiedIssuer::signed_by(params, new_key()?, &self.root)?;
                vec![leaf.signed_by(&key, &middle)?.into(), middle.der().clone()]
            }
            _ => vec![leaf.signed_by(&key, &self.root)?.into()],
        };
        #[allow(
            deprecated,
            reason = "test hosts need no post-quantum keys, and ring builds fast"
        )]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let mut config = ServerConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()?
            .with_no_client_auth()
            .with_single_cert(chain, PrivatePkcs8KeyDer::from(key.serialize_der()).into())?;
        config.alpn_protocols = vec![b"http/1.1".to_vec()];
        Ok(Arc::new(config))
    }
}

/// The curve that web servers use. rcgen's default, P-384, makes a handshake many times slower.
fn new_key() -> Result<KeyPair, rcgen::Error> {
    KeyPair::generate_for(&PKCS_ECDSA_P256_SHA256)
}

/// Strict verifiers, such as Python's since 3.13, want the key usages and the key identifier.
fn issuer(name: &str) -> CertificateParams {
    let mut params = CertificateParams::default();
    params.distinguished_name.push(DnType::CommonName, name);
    params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    params.key_usages = vec![KeyUsagePurpose::KeyCertSign, KeyUsagePurpose::CrlSign];
    params.use_authority_key_identifier_extension = true;
    params
}
