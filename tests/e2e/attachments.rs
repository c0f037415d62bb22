use base64::{Engine, prelude::BASE64_STANDARD};

use super::*;

fn png(width: u32, height: u32) -> String {
    let mut bytes = std::io::Cursor::new(Vec::new());
    image::RgbImage::new(width, height).write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    BASE64_STANDARD.encode(bytes.into_inner())
}

fn with(session: &Session, prompt: &str, part: Value) -> Value {
    let mut args = session.prompt_args("queue", prompt);
    args["content"].as_array_mut().unwrap().push(part);
    args
}

#[tokio::test]
async fn an_image_reaches_the_model_and_one_that_cannot_see_still_answers() {
    for (api, model, sees) in
        [("openai", "scripted", true), ("anthropic", "scripted", true), ("openai", "blind", false)]
    {
        let (cluster, session) = started(plan().set("REMUDA_MODEL_API", api).set("REMUDA_MODEL", model)).await;
        let (mut tab, data) = (session.follow().await, png(3, 2));
        let image = |data: &str| {
            with(
                &session,
                &saying("seen"),
                json!({"type": "image", "mediaType": "image/jpeg", "data": data, "name": "a.png"}),
            )
        };
        let broken = session.try_call("session/prompt", image(&data[..40])).await.unwrap_err();
        assert!(broken["message"].as_str().unwrap().starts_with("content[1]: it is not a PNG"), "{broken}");
        session.call("session/prompt", image(&data)).await;
        assert_eq!(tab.turn_end(1).await, completed());
        assert_eq!(cluster.model.received().pop().unwrap().body.to_string().contains(&data), sees);
        let attachment = tab.data("user/message")[0]["content"][1]["attachment"].clone();
        assert_eq!((&attachment["mediaType"], &attachment["width"]), (&json!("image/png"), &json!(3)));
        assert_eq!(
            session.call("session/attachment", json!({"attachmentId": attachment["attachmentId"]})).await["data"],
            data
        );

        session.call("session/prompt", image(&png(9000, 90))).await;
        assert_eq!(tab.nth(2, "user/message").await["content"][1]["attachment"]["width"], 2000);
        cluster.finish().await;
    }
}

#[tokio::test]
async fn an_attached_file_is_there_for_the_tools_and_outlasts_an_edit_of_its_prompt() {
    let (cluster, session) = started(plan()).await;
    let uploaded = session
        .transfer(reqwest::Method::POST, "session/uploadFileBinary", &[("name", "C:\\data\\报表.csv")], "a,b\n".into())
        .await;
    let receipt: Value = serde_json::from_slice(&uploaded.unwrap()).unwrap();
    let (part, path) = (
        json!({"type": "file", "receiptId": receipt["value"]["receiptId"]}),
        receipt["value"]["file"]["attachmentId"].as_str().unwrap().replace("sha256:", "/blobs/"),
    );
    let other = session.user.create(json!({})).await;
    assert_eq!(
        other.try_call("session/prompt", with(&other, "steal", part.clone())).await.unwrap_err()["code"],
        "session/resource-not-found"
    );

    let mut tab = session.follow().await;
    session.prompt(&held_at("go")).await;
    session.call("session/prompt", with(&session, "typo", part)).await;
    let edit =
        json!({"kind": "edit", "content": [{"type": "text", "text": script(json!([[bash(&format!("cat {path}"))]]))}]});
    session
        .call(
            "session/updateQueue",
            json!({"itemId": session.state().await.queue(&["typo"]).await["items"][0]["id"], "action": edit}),
        )
        .await;
    cluster.model.open("go");
    tab.turn_end(2).await;
    assert_eq!(tab.texts("tool/result"), ["a,b\n"]);
    assert!(
        cluster
            .model
            .received()
            .pop()
            .unwrap()
            .prompt
            .ends_with(&format!("<attachment name=\"报表.csv\" path=\"{path}\"/>"))
    );
    cluster.finish().await;
}
