// conform: refuse
package main

func main() {}
