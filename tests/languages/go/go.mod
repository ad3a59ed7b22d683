module user

go 1.19

require baton v0.2.0

replace baton => ../../../client/go
