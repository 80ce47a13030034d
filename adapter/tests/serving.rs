//! The lines that `serve_on` reads and writes.

use plan_conformance_adapter::{
    Adapter, CallResult, Connect, Failure, Hello, Identity, PlanView, Read, Resolve, Resolved,
    SendHandle, Sent, StepView, serve_on,
};

struct Scripted;

impl Adapter for Scripted {
    fn hello(&mut self, hello: &Hello) -> Result<Identity, Failure> {
        let mode = format!("{:?}", hello.network.mode);
        Ok(Identity::new("scripted", mode, ["plan"]))
    }

    fn resolve(&mut self, request: &Resolve) -> Result<Resolved, Failure> {
        if request.reference == "gone" {
            return Err(Failure::expired("404"));
        }
        let step = StepView::new("other", "0x02", "0x", 7);
        Ok(Resolved::plan(PlanView::new(1, "0x01", [step])))
    }

    fn connect(&mut self, _: &Connect) -> Result<(), Failure> {
        Ok(())
    }

    fn send(&mut self, request: &SendHandle) -> Result<Sent, Failure> {
        Ok(Sent::queued(&request.handle, None))
    }

    fn read(&mut self, _: &Read) -> Result<Vec<CallResult>, Failure> {
        Ok(vec![CallResult::new(true, Some("0x".into()))])
    }
}

fn exchange(input: &str) -> String {
    let mut output = Vec::new();
    serve_on(Scripted, input.as_bytes(), &mut output).unwrap();
    String::from_utf8(output).unwrap()
}

#[test]
fn replies_have_the_documented_shape() {
    for (request, reply) in [
        (
            r#"{"id":1,"op":"hello","protocol":1,"standard":"ekubo","timeout_ms":5,"network":{"mode":"newer"},"extra":1}"#,
            r#"{"id":1,"protocol":1,"name":"scripted","version":"None","profiles":["plan"]}"#,
        ),
        (
            r#"{"id":2,"op":"resolve","artifact_type":"execution_plan","reference":"{}"}"#,
            r#"{"id":2,"outcome":"accepted","plan":{"chain_id":"1","sender":"0x01","steps":[{"kind":"other","to":"0x02","data":"0x","value":"7"}]}}"#,
        ),
        (
            r#"{"id":3,"op":"resolve","artifact_type":"execution_plan","reference":"gone"}"#,
            r#"{"id":3,"outcome":"refused","message":"404","reason":"expired"}"#,
        ),
        (
            r#"{"id":4,"op":"connect","rpc_url":"","chain_id":"","private_key":"","address":"","batch_delegate":""}"#,
            r#"{"id":4,"outcome":"ok"}"#,
        ),
        (
            r#"{"id":5,"op":"send","handle":"h"}"#,
            r#"{"id":5,"outcome":"queued","review":"h"}"#,
        ),
        (
            r#"{"id":6,"op":"read","reference":"{}"}"#,
            r#"{"id":6,"outcome":"ok","results":[{"success":true,"return_data":"0x","decode_status":"not_requested"}]}"#,
        ),
    ] {
        assert_eq!(exchange(request), format!("{reply}\n"));
    }
}

#[test]
fn unknown_and_malformed_requests_are_errors_and_serving_goes_on() {
    let output = exchange("{\"id\":1,\"op\":\"dance\"}\r\n\r\n{\"id\":2,\"op\":\"send\"}\n");
    let lines: Vec<_> = output.lines().collect();
    assert_eq!(
        lines[0],
        r#"{"id":1,"outcome":"error","message":"the adapter does not implement `dance`"}"#
    );
    assert!(lines[1].starts_with(r#"{"id":2,"outcome":"error","message":"malformed request"#));
}

#[test]
fn line_that_is_no_request_is_named() {
    let error = serve_on(Scripted, &b"\nhello\n"[..], Vec::new()).unwrap_err();
    assert!(
        error
            .to_string()
            .starts_with("input line 2 is not a request")
    );
}
