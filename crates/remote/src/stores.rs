//! S3, Google Cloud Storage and Azure, with each platform's usual credentials.

use std::sync::Arc;
use std::time::Duration;
use std::{env, io};

use futures_util::{StreamExt, TryStreamExt, future};
use object_store::aws::{AmazonS3Builder, AmazonS3ConfigKey};
use object_store::azure::MicrosoftAzureBuilder;
use object_store::gcp::GoogleCloudStorageBuilder;
use object_store::path::Path;
use object_store::{ClientOptions, Error, ObjectMeta, ObjectStore, ObjectStoreExt, RetryConfig};
use reqwest::Url;
use serde::Deserialize;
use sparkwhy_read::{RemoteFile, limits};

use crate::lookup::{ROLLED, belongs_to};
use crate::transfer::{Body, prepare_tls, root_cause, wait};
use crate::{Listing, command, http, shown};

pub(crate) const ABSENT: &str = "there is no such object or folder";
const SILENCE: Duration = Duration::from_secs(60);

pub(crate) fn list(url: &Url, id: Option<&str>) -> Result<Listing, String> {
    if url.password().is_some() {
        return Err("give the keys in the environment, not in the URL".into());
    }
    let store = connect(url).map_err(|error| explained(&error))?;
    let path = Path::from_url_path(url.path()).map_err(|error| error.to_string())?;
    let mut root = url.clone();
    root.set_path("/");
    let file =
        |object: ObjectMeta| remote(&store, format!("{}{}", shown(&root), object.location), object);
    let listed = wait(async {
        let Some(id) = id else {
            // Listing comes first, since only its refusal says why.
            let below =
                store.list(Some(&path)).take(limits::FILES + 1).try_collect::<Vec<_>>().await;
            return match below {
                Ok(objects) if !objects.is_empty() || path.as_ref().is_empty() => {
                    Ok(Listing::Folder(objects.into_iter().map(file).collect()))
                }
                below => match (store.head(&path).await, below) {
                    (Ok(object), _) => Ok(Listing::File(file(object))),
                    (Err(_), Err(error)) | (Err(error), Ok(_)) => Err(error),
                },
            };
        };
        let mut objects = starting_with(&*store, &path, id).await?;
        objects.extend(starting_with(&*store, &path, &format!("{ROLLED}{id}")).await?);
        let is_own = |object: &ObjectMeta| {
            belongs_to(object.location.as_ref()[path.as_ref().len()..].trim_start_matches('/'), id)
        };
        Ok(Listing::Folder(objects.into_iter().filter(is_own).map(file).collect()))
    });
    listed.map_err(|error| explained(&error))
}

/// Keys are listed in order, so a folder of any size costs one request.
async fn starting_with(
    store: &dyn ObjectStore,
    folder: &Path,
    start: &str,
) -> Result<Vec<ObjectMeta>, Error> {
    let [before, wanted] = [&start[..start.len() - 1], start].map(|name| folder.clone().join(name));
    let is_wanted = |object: &ObjectMeta| object.location.as_ref().starts_with(wanted.as_ref());
    let near = store
        .list_with_offset(Some(folder), &before)
        .try_take_while(|object| future::ok(object.location < wanted || is_wanted(object)));
    near.try_filter(|object| future::ready(is_wanted(object))).try_collect().await
}

/// The library resumes a dropped body where it stopped, if the object is still the same.
fn remote(store: &Arc<dyn ObjectStore>, name: String, object: ObjectMeta) -> RemoteFile {
    let (store, size) = (Arc::clone(store), object.size);
    let failed = |error| io::Error::other(explained(&error));
    let open = move || {
        Ok(Box::new(Body::new(
            wait(store.get(&object.location))
                .map_err(failed)?
                .into_stream()
                .map_err(failed)
                .boxed(),
        )) as _)
    };
    RemoteFile { name, size, open: Box::new(open) }
}

fn connect(url: &Url) -> Result<Arc<dyn ObjectStore>, Error> {
    prepare_tls();
    let retry = RetryConfig { max_retries: http::TRIES as usize, ..RetryConfig::default() };
    // An endpoint that begins with http is the user's own choice.
    let client = ClientOptions::new()
        .with_timeout_disabled()
        .with_read_timeout(SILENCE)
        .with_allow_http(true);
    let bucket = url.host_str().unwrap_or_default();
    Ok(match url.scheme() {
        "gs" => Arc::new(
            GoogleCloudStorageBuilder::from_env()
                .with_bucket_name(bucket)
                .with_retry(retry)
                .with_client_options(client)
                .build()?,
        ),
        "abfs" | "abfss" | "az" => {
            let is_logged_in =
                env::home_dir().is_some_and(|home| home.join(".azure/azureProfile.json").exists());
            let builder = MicrosoftAzureBuilder::from_env().with_url(url.as_str());
            let builder = if is_logged_in { builder.with_use_azure_cli(true) } else { builder };
            Arc::new(builder.with_retry(retry).with_client_options(client).build()?)
        }
        _ => Arc::new(
            amazon(bucket, &client)?.with_retry(retry).with_client_options(client).build()?,
        ),
    })
}

fn amazon(bucket: &str, client: &ClientOptions) -> Result<AmazonS3Builder, Error> {
    #[derive(Deserialize)]
    #[serde(rename_all = "PascalCase")]
    struct Exported {
        access_key_id: String,
        secret_access_key: String,
        session_token: Option<String>,
    }
    let mut builder = AmazonS3Builder::from_env().with_bucket_name(bucket);
    let lacks = |builder: &AmazonS3Builder, key| builder.get_config_value(&key).is_none();
    // Only AWS's own command knows profiles and single sign-on.
    let has_profiles = env::var_os("AWS_PROFILE").is_some()
        || env::home_dir().is_some_and(|home| home.join(".aws").exists());
    if lacks(&builder, AmazonS3ConfigKey::AccessKeyId) && has_profiles {
        let exported =
            command::output("aws", &["configure", "export-credentials", "--format", "process"]);
        match exported.and_then(|json| Ok(serde_json::from_str::<Exported>(&json)?)) {
            Ok(keys) => {
                builder = builder
                    .with_access_key_id(keys.access_key_id)
                    .with_secret_access_key(keys.secret_access_key);
                builder = keys.session_token.into_iter().fold(builder, AmazonS3Builder::with_token);
            }
            // Another identity must not stand in for the one that was asked for.
            Err(error) if env::var_os("AWS_PROFILE").is_some() => {
                return Err(Error::Generic { store: "S3", source: error.into() });
            }
            Err(_) => {}
        }
    }
    if [AmazonS3ConfigKey::Endpoint, AmazonS3ConfigKey::S3Endpoint]
        .into_iter()
        .all(|key| lacks(&builder, key))
    {
        let region = wait(object_store::aws::resolve_bucket_region(bucket, client));
        builder = region.into_iter().fold(builder, AmazonS3Builder::with_region);
    }
    Ok(builder)
}

/// A store's refusal has a code in its XML, beside much else that may echo a key.
fn explained(error: &Error) -> String {
    let cause = root_cause(error);
    let code = cause.split_once("<Code>").and_then(|(_, rest)| rest.split('<').next());
    match (error, code) {
        (_, Some(code @ ("ExpiredToken" | "TokenRefreshRequired" | "InvalidTokenId"))) => {
            format!("the credentials have expired ({code})")
        }
        (_, Some(code @ ("NoSuchBucket" | "ContainerNotFound"))) => {
            format!("there is no such bucket ({code})")
        }
        (Error::NotFound { .. }, _) => ABSENT.into(),
        (_, Some(code)) => format!("the store refused the request ({code})"),
        (Error::PermissionDenied { .. } | Error::Unauthenticated { .. }, _) => {
            "the store refused the credentials, which may be wrong or expired".into()
        }
        _ if error.to_string().contains("169.254.169.254") => {
            "found no credentials in the environment, in a profile, or from the machine's own role"
                .into()
        }
        _ => format!("the store did not deliver it ({cause})"),
    }
}
