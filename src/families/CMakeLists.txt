tw_layer(families FOLDERS level3 portable cuda cpu LINKS tw_device)
