//! Makes an image one that every provider takes. One that a provider refused would fail all later requests too.

use std::io::Cursor;

use base64::{Engine, prelude::BASE64_STANDARD};
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, ImageResult};
use tokio::sync::Semaphore;

/// Anthropic's limits are the tightest: this many pixels a side in a request with many images, and 5 MB in base64.
const SIDE: u32 = 2000;
const BYTES: usize = 3_700_000;
const DECODED_BYTES: u64 = 256 << 20;

pub struct Fitted {
    pub bytes: Vec<u8>,
    pub media_type: &'static str,
    pub width: u32,
    pub height: u32,
}

/// Takes base64, bare or as a data URL. The format is read from the bytes, whatever the client called it.
pub async fn fit(data: String) -> Result<Fitted, String> {
    static DECODERS: Semaphore = Semaphore::const_new(2);
    let permit = DECODERS.acquire().await;
    let work = move || {
        let _permit = permit;
        let encoded: Vec<u8> =
            data.rsplit(',').next().unwrap_or_default().bytes().filter(|byte| !byte.is_ascii_whitespace()).collect();
        let bytes = BASE64_STANDARD.decode(encoded).map_err(|error| format!("data is not base64: {error}"))?;
        refit(bytes).map_err(|error| format!("it is not a PNG, JPEG, GIF or WebP image that can be read: {error}"))
    };
    tokio::task::spawn_blocking(work).await.map_err(|error| error.to_string())?
}

fn refit(bytes: Vec<u8>) -> ImageResult<Fitted> {
    let format = image::guess_format(&bytes)?;
    let mut decoder = ImageReader::with_format(Cursor::new(&bytes), format).into_decoder()?;
    let mut limits = image::Limits::no_limits();
    limits.max_alloc = Some(DECODED_BYTES);
    limits.reserve(decoder.total_bytes())?;
    let orientation = decoder.orientation()?;
    let mut picture = DynamicImage::from_decoder(decoder)?;
    let fitted = |bytes, format: ImageFormat, picture: &DynamicImage| Fitted {
        bytes,
        media_type: format.to_mime_type(),
        width: picture.width(),
        height: picture.height(),
    };
    if picture.width().max(picture.height()) > SIDE {
        picture = picture.thumbnail(SIDE, SIDE);
    } else if bytes.len() <= BYTES {
        return Ok(fitted(bytes, format, &picture));
    }
    picture.apply_orientation(orientation);
    // Screenshots stay sharp as PNG. Photographs are too large that way.
    let mut encoded = Cursor::new(Vec::new());
    if format != ImageFormat::Jpeg
        && picture.write_to(&mut encoded, ImageFormat::Png).is_ok()
        && encoded.get_ref().len() <= BYTES
    {
        return Ok(fitted(encoded.into_inner(), ImageFormat::Png, &picture));
    }
    let mut encoded = Cursor::new(Vec::new());
    picture.to_rgb8().write_to(&mut encoded, ImageFormat::Jpeg)?;
    Ok(fitted(encoded.into_inner(), ImageFormat::Jpeg, &picture))
}
