tw_layer(families FOLDERS portable cuda cpu LINKS tw_device)
